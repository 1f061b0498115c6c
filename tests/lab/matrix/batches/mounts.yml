---
title: Mounts that daxready made
setups:
  recipe_owned:
    title: the recipe, with an owner and permissions
    declare: {size: 544MiB, owner: tester, group: tester, permissions: "0750"}
  declared_cached:
    title: a declared `dax` of `false`
    declare: &ext4 {size: 192MiB, filesystem: ext4, dax: false}
    full: [huge-pages skip no-dax-wanted]
  declared_small_pages:
    title: a declared `align` of 4 KiB
    declare: {size: 192MiB, filesystem: ext4, align: 4KiB}
    full: [huge-pages skip small-pages-declared]
  own_line_deleted:
    title: its fstab line deleted, while the generated unit remains
    declare: &small {size: 192MiB, filesystem: ext4}
    spoil: edit_line d
    confirm: test -e /run/systemd/generator/$(unit)
    full: [boot-entry fail no-boot-entry]
    passive: same
    remedy: site.yml
  own_line_noauto:
    title: "`noauto` added to its line"
    declare: *small
    spoil: add_option noauto
    full: [boot-entry fail no-boot-entry]
    passive: same
    remedy: site.yml
  own_line_typo:
    title: a misspelt option added to its line
    declare: *small
    spoil: add_option nodevv
    full: [boot-entry fail boot-entry-bad-option]
    passive: same
    remedy: site.yml
  unit_masked:
    title: its mount unit masked
    declare: *small
    spoil: ln -sf /dev/null /etc/systemd/system/$(unit)
    full: [boot-entry fail no-boot-entry]
    passive: same
    remedy: {follow: words, after: rm /etc/systemd/system/$(unit); systemctl daemon-reload}
  dax_taken_out:
    title: "`dax` taken out of its line and of the mount"
    declare: *small
    spoil: drop_option dax; mount_again noatime
    full: [page-cache-bypass fail mounted-without-dax, boot-entry fail boot-entry-without-dax]
    passive: same
    remedy: site.yml
  dax_put_in:
    title: mounted with `dax`, against the declaration
    declare: *ext4
    spoil: mount_again noatime,dax
    full: [layout fail differs]
    passive: same
    remedy: site.yml
  option_lost:
    title: a declared mount option missing from the mount
    declare: {<<: *small, mount_options: [nodev]}
    spoil: mount -o remount,dev /mnt/$name
    full: [layout fail differs]
    passive: same
    remedy: site.yml
  other_owner:
    title: another owner
    declare: {<<: *small, owner: tester}
    spoil: chown root /mnt/$name
    full: [layout fail differs]
    passive: same
    remedy: site.yml
  other_permissions:
    title: other permissions
    declare: {<<: *small, permissions: "0770"}
    spoil: chmod 700 /mnt/$name
    full: [layout fail differs]
    passive: same
    remedy: site.yml
  dead_xfs:
    title: XFS that has shut down, with `dax` declared `false`
    declare: {size: 544MiB, dax: false}
    spoil: shut_down
    confirm: "! ls /mnt/$name"
    full: [layout fail filesystem-dead]
    passive: same
    remedy: command
  immutable_root:
    title: its root directory made immutable
    declare: *small
    spoil: chattr +i /mnt/$name
    confirm: "! touch /mnt/$name/file"
    full: [layout fail read-only]
    passive: same
    remedy: command
  moved_away:
    title: mounted elsewhere
    declare: *small
    spoil: |
      source=$(findmnt --noheadings --output SOURCE /mnt/$name)
      umount /mnt/$name; mkdir -p /mnt/$name-moved; mount -o noatime,dax $source /mnt/$name-moved
    full: [layout fail not-mounted]
    passive: same
    remedy: site.yml
  only_subdirectory:
    title: only a subdirectory mounted at its path
    declare: *small
    spoil: |
      mkdir -p /mnt/$name/inner /run/$name.d; mount --bind /mnt/$name/inner /run/$name.d
      umount /mnt/$name; mount --bind /run/$name.d /mnt/$name; umount /run/$name.d
    full: [layout fail not-mounted]
    passive: same
    remedy: site.yml
  parent_covered:
    title: another mount over its parent directory
    declare: {<<: *small, mount: /mnt/parent_covered/parent_covered}
    spoil: mount -t tmpfs cover /mnt/$name
    full: [layout fail mounted-over]
    passive: same
    remedy: command
