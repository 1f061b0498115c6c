"""The tables in which a BIOS describes the memory to the operating system."""
