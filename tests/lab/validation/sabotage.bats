#!/usr/bin/env bats
# The quick part of the sabotage matrix: each fault gets the right cause, and its printed remedy mends it.

load ../support/helpers
load ../support/matrix

@test "spoiled filesystems" {
  run_batch filesystems --quick
}

@test "spoiled boot entries" {
  run_batch boot --quick
}
