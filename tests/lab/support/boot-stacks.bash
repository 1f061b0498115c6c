# In the guest: builds on the namespaces of boot-needs.bats what a boot can't do without. No line has nofail.

uuid_of() {
  blkid -p -s UUID -o value "$1"
}

build_stacks() {
  vgcreate -qq fast "$(device_of volume)"
  lvcreate -qq --yes --name wal --size 64M fast

  mdadm --quiet --create /dev/md/striped --run --level 0 --raid-devices 2 "$(device_of stripe0)" "$(device_of stripe1)"

  head -c 32 /dev/urandom >/etc/vault.key
  cryptsetup luksFormat --batch-mode --pbkdf pbkdf2 --pbkdf-force-iterations 1000 /dev/daxready/secret /etc/vault.key
  cryptsetup open --key-file /etc/vault.key /dev/daxready/secret vault
  echo "vault UUID=$(uuid_of /dev/daxready/secret) /etc/vault.key luks" >/etc/crypttab

  for device in /dev/fast/wal /dev/md/striped /dev/mapper/vault /dev/daxready/plain; do
    mkfs.ext4 -q -b 4096 "$device"
  done
  new_namespace 0 tenant --size 640M
  mkfs.xfs -q -K -l logdev=/dev/daxready/log,size=64m /run/tenant

  cat >>/etc/fstab <<FSTAB
/dev/fast/wal /mnt/lvm ext4 defaults
UUID=$(uuid_of /dev/md/striped) /mnt/md ext4 defaults
/dev/mapper/vault /mnt/luks ext4 defaults
UUID=$(uuid_of /run/tenant) /mnt/logged xfs logdev=/dev/daxready/log,x-systemd.requires=/dev/daxready/log
FSTAB
  cat >/etc/systemd/system/mnt-unit.mount <<UNIT
[Mount]
What=/dev/disk/by-uuid/$(uuid_of /dev/daxready/plain)
Where=/mnt/unit
[Install]
WantedBy=local-fs.target
UNIT
  udevadm settle
  systemctl enable --quiet --now mnt-unit.mount
  mount --all -o X-mount.mkdir
}
