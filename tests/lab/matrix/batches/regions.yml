---
title: Regions and modules that are switched off
hides_memory: true
setups:
  region_disabled:
    title: a disabled region
    spoil: ndctl disable-region $(region_on $socket)
    full: [layout fail region-disabled, bad-blocks error region-disabled]
    passive: same
    remedy:
      follow: command
      after: test -e /sys/bus/nd/devices/$(region_on $socket)/driver # before the next remedy enables every region
  module_disabled:
    title: a disabled module
    spoil: |
      region=$(region_on $socket)
      ndctl disable-region $region
      ndctl disable-dimm $(cut -d, -f1 /sys/bus/nd/devices/$region/mapping0)
    full: [health fail module-disabled]
    passive: same
    remedy: command
background: [layout error nothing-to-certify]
