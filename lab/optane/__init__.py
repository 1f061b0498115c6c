"""Simulated Optane modules, firmware and BIOS, on which the real ipmctl runs. See docs/optane-simulator.md."""
