---
title: A locked module, on the kernel's simulator
simulator: true
prepare: echo nfit_test.1 >/sys/bus/platform/drivers/nfit_test/unbind
background: [layout error nothing-to-certify]
hides_memory: true
setups:
  locked_module:
    title: a locked module
    # Not enabled afresh: the simulator's passphrase is empty, and the kernel would unlock it.
    spoil: echo 1 >/sys/devices/platform/nfit_test.0/nfit_test_dimm/test_dimm0/lock_dimm
    full: [health fail module-locked]
    passive: same
