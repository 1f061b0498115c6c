"""The one tool that a node may go without. Only certifying needs it, and RHEL and SLES don't ship it."""

BATS = "bats"
HOW_TO_GET_BATS = "Install the package bats: RHEL gets it from EPEL, SLES from Package Hub, and Ubuntu from universe."
