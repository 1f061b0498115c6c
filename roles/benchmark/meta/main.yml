---
galaxy_info:
  author: The daxready maintainers
  description: Repeats the published persistent-memory experiments on each node.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
