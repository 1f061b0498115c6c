#!/usr/bin/env bash
# In the guest, once this directory is in /opt: installs the stand-in in the factory state, or removes it.
set -euo pipefail
unit=/etc/systemd/system/standin-bios.service
wanted=/etc/systemd/system/multi-user.target.wants/standin-bios.service

if [ "$1" = remove ]; then
  rm -rf /usr/local/bin/ipmctl{,-standin} "$unit" "$wanted" /var/lib/ipmctl-standin.json /opt/ipmctl_standin
  exit
fi

write_launcher() {
  printf '%s\n' '#!/usr/bin/python3 -IS' 'import sys' 'sys.path.append("/opt")' \
    "from ipmctl_standin.cli import $2" "sys.exit($2(sys.argv[1:]))" >"/usr/local/bin/$1"
  chmod +x "/usr/local/bin/$1"
}
write_launcher ipmctl ipmctl
write_launcher ipmctl-standin control

cat >"$unit" <<'UNIT'
[Unit]
Description=Plays the BIOS of an Optane server
After=systemd-udev-trigger.service
Before=ssh.service
[Service]
Type=oneshot
ExecStart=/usr/local/bin/ipmctl-standin boot
UNIT
ln -sf "$unit" "$wanted"
ipmctl-standin factory
