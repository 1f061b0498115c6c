---
galaxy_info:
  author: The daxready maintainers
  description: Private. Holds the tasks that several roles share.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
