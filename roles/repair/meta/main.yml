---
galaxy_info:
  author: The daxready maintainers
  description: Names the files that media errors have hit, and clears the errors with consent.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
