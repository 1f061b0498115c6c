"""QEMU nodes with emulated NVDIMMs."""
