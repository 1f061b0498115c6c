---
# What ansible-builder adds to an image that holds the collection. It needs no Python package besides ansible-core.
version: 1
dependencies:
  system: meta/ee-bindep.txt
