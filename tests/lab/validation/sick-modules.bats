#!/usr/bin/env bats
# Modules that are absent, unarmed, ill or locked: the batches of the sabotage matrix that spoil the hardware.

load ../support/helpers
load ../support/matrix

@test "after a power cut, one module is gone and the other isn't armed" {
  run_batch power-cut
}

@test "sick modules, on the kernel's simulator" {
  run_batch simulator
}

@test "a locked module, on the kernel's simulator" {
  run_batch locked
}
