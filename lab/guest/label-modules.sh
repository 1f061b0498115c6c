#!/usr/bin/env bash
# In the guest: writes empty labels, which turns each new module's raw namespace into free space.
set -eu
ndctl disable-region all 2>/dev/null
ndctl init-labels all 2>/dev/null
ndctl enable-region all 2>/dev/null
udevadm settle
