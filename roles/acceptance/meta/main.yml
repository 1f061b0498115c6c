---
galaxy_info:
  author: The daxready maintainers
  description: Proves that data, mounts, links and owners survive a reboot.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
