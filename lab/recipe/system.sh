#!/usr/bin/env bash
# Inside the image: accounts, network, a package repository, and no service that a test doesn't need.
set -euo pipefail

useradd --create-home --shell /bin/bash --password '*' tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
printf 'Defaults !fqdn, !pam_session, !syslog\n' >/etc/sudoers.d/quick
for account in root tester; do
  home=$(getent passwd "$account" | cut -d: -f6)
  install -d -m 700 -o "$account" "$home/.ssh"
  install -m 600 -o "$account" /recipe/key.pub "$home/.ssh/authorized_keys"
done
rm /etc/ssh/ssh_host_{rsa,ecdsa}_key*
printf '%s\n' 'HostKey /etc/ssh/ssh_host_ed25519_key' 'UsePAM no' 'PasswordAuthentication no' \
  >/etc/ssh/sshd_config.d/lab.conf

rm -f /etc/hostname
echo '/dev/vda / ext4 noatime 0 0' >/etc/fstab
systemd-machine-id-setup

# The address exists only inside QEMU's user network.
cat >/etc/systemd/system/lab-network.service <<'UNIT'
[Unit]
Before=ssh.service
[Service]
Type=oneshot
ExecStart=/bin/ip address add 10.0.2.15/24 dev eth0
ExecStart=/bin/ip link set eth0 up
[Install]
WantedBy=multi-user.target
UNIT
systemctl enable lab-network.service
systemctl mask getty.target getty-static.service serial-getty@.service timers.target systemd-logind.service \
  e2scrub_reap.service ndctl-monitor.service fio.service ldconfig.service systemd-pstore.service \
  systemd-journal-catalog-update.service systemd-journal-flush.service systemd-random-seed.service \
  systemd-sysusers.service systemd-update-utmp.service systemd-update-utmp-runlevel.service \
  systemd-binfmt.service systemd-modules-load.service systemd-sysctl.service systemd-firstboot.service \
  systemd-hwdb-update.service systemd-update-done.service modprobe@.service \
  sys-kernel-debug.mount sys-kernel-tracing.mount sys-kernel-config.mount sys-fs-fuse-connections.mount \
  dev-hugepages.mount dev-mqueue.mount proc-sys-fs-binfmt_misc.automount \
  lvm2-monitor.service lvm2-lvmpolld.socket dm-event.socket blk-availability.service \
  mdmonitor.service mdadm-shutdown.service
find /lib/systemd/system-generators -mindepth 1 \
  ! -name systemd-fstab-generator ! -name systemd-cryptsetup-generator -delete

# Replaying every device's event takes longer than the rest of the boot. Virtio device 0x001b is virtio-pmem.
mkdir -p /etc/systemd/system/systemd-udev-trigger.service.d
cat >/etc/systemd/system/systemd-udev-trigger.service.d/lab.conf <<'UNIT'
[Service]
ExecStart=
ExecStart=udevadm trigger --action=add --subsystem-match=block --subsystem-match=nd --subsystem-match=dax
ExecStart=udevadm trigger --action=add --subsystem-match=virtio --attr-match=device=0x001b
ExecStart=modprobe nfit
UNIT

# Guests reach no network, so missing tools are installed from here.
mkdir -p /srv/packages
cd /srv/packages
apt-get download -qq ndctl xfsprogs bats fio
for package in *.deb; do
  dpkg-deb --field "$package"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$package" "$(stat -c %s "$package")" \
    "$(sha256sum <"$package" | cut -d' ' -f1)"
done >Packages
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/packages ./' >/etc/apt/sources.list
: >/etc/resolv.conf
echo '127.0.0.1 localhost' >/etc/hosts
