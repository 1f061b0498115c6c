---
galaxy_info:
  author: The daxready maintainers
  description: Checks the variables, plans the node and installs missing tools.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
