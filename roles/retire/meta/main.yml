---
galaxy_info:
  author: The daxready maintainers
  description: Erases all persistent memory of a node, and records the result.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
