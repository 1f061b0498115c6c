"""The check survives-reboot: patterns are stored before a reboot, and looked for after it."""
