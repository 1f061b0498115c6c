---
galaxy_info:
  author: The daxready maintainers
  description: Writes the fleet report, and then fails each host that isn't certified.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
