---
galaxy_info:
  author: The daxready maintainers
  description: Creates and removes persistent memory namespaces.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
