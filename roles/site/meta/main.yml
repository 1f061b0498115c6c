---
galaxy_info:
  author: The daxready maintainers
  description: Provisions persistent memory, certifies it, and writes the report.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
