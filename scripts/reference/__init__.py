"""Writes the parts of the manual that come from the code. `make reference` runs it; CONTRIBUTING.md explains it."""
