---
galaxy_info:
  author: The daxready maintainers
  description: Divides Optane modules into regions with ipmctl, through the reboot.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
