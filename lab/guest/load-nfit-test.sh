#!/usr/bin/env bash
# In the guest: replaces the stock NVDIMM drivers with the simulator's, or starts the simulator afresh.
set -eu
udevadm settle
udevadm control --stop-exec-queue
for module in nfit_test dax_pmem{_compat,,_core} nd_pmem nd_blk nd_btt kmem device_dax nd_e820 nfit libnvdimm nfit_test_iomap; do
  [ ! -d "/sys/module/$module" ] || rmmod "$module"
done
modprobe -a encrypted-keys 2>/dev/null || true
modules=(nfit_test_iomap libnvdimm nfit nd_btt nd_pmem device_dax)
[ ! -e /opt/nfit_test/dax_pmem_core.ko ] || modules+=(dax_pmem_core) # only Debian 11 has it
for module in "${modules[@]}" dax_pmem; do
  insmod "/opt/nfit_test/$module.ko"
done
echo ACPI0012:00 >/sys/bus/acpi/drivers/nfit/unbind
insmod /opt/nfit_test/nfit_test.ko
udevadm control --start-exec-queue
cat /sys/bus/nd/devices/ndbus*/wait_probe >/dev/null
udevadm settle
