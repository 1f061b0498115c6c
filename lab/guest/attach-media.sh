#!/usr/bin/env bash
# In the guest: has the kernel discover the modules again, as at boot.
set -eu
udevadm control --reload
echo ACPI0012:00 >/sys/bus/acpi/drivers/nfit/bind
cat /sys/bus/nd/devices/ndbus*/wait_probe >/dev/null
udevadm settle
