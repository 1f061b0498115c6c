---
galaxy_info:
  author: The daxready maintainers
  description: Certifies that a node's persistent memory is healthy and on the fast path.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
