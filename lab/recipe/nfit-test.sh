#!/usr/bin/env bash
# Inside the image: builds the kernel's NVDIMM simulator into /opt/nfit_test.
set -euo pipefail
kernel=$(ls /lib/modules)
series=$(cut -d. -f1,2 <<<"$kernel")
work=$(mktemp -d)
cd "$work"

apt-get install -y -qq "linux-headers-$kernel" xz-utils
apt-get download -qq "linux-source-$series"
dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/linux-source-$series.tar.xz" | xz -dT0 |
  tar -x --strip-components=1 --wildcards \
    '*/tools/testing/nvdimm' '*/drivers/nvdimm' '*/drivers/acpi/nfit' '*/drivers/dax'

# Without NVDIMM_SECURITY_TEST, Linux 6.2 and later cache a module's security state, and a lock never shows.
make -s -j"$(nproc)" -C "/lib/modules/$kernel/build" M="$work/tools/testing/nvdimm" \
  KCFLAGS="-I$work/drivers/nvdimm -I$work/drivers/acpi/nfit -I$work/drivers/dax -DCONFIG_NVDIMM_SECURITY_TEST=1" \
  modules
mkdir -p /opt/nfit_test
find tools -name '*.ko' -exec cp -t /opt/nfit_test {} +
strip --strip-debug /opt/nfit_test/*.ko

cd /
rm -r "$work"
apt-get purge -y -qq --autoremove "linux-headers-$kernel"
