"""A stand-in for ipmctl and for the BIOS of an Optane server. For tests only: see docs/regions.md."""
