#!/usr/bin/env bats
# repair.yml on the kernel's simulator, where a scrub finds the errors and the platform clears them.
# shellcheck disable=SC2016 # the guest expands what is in single quotes

load ../support/helpers
load ../support/repair

setup_file() {
  blank_node
  lab nfit-test "$NODE"
  on_node 'ndctl disable-region --bus nfit_test.0 all; ndctl init-labels --force --bus nfit_test.0 all
    ndctl enable-region --bus nfit_test.0 all
    for name in files heap other; do
      ndctl create-namespace --bus nfit_test.0 --name $name --align 4K --map dev \
        --mode $([ $name = heap ] && echo devdax || echo fsdax) --size 32M
    done; udevadm settle' >&2
  on_node "mkfs.ext4 -q -F -b 4096 -E nodiscard /dev/$(listed files blockdev)
    mkdir -p /mnt/files; mount /dev/$(listed files blockdev) /mnt/files"
  fill /mnt/files
}

# listed NAME KEY: what ndctl says of a namespace.
listed() {
  on_node "ndctl list -N --media-errors" | python3 -c '
import json, sys
print(*(n.get(sys.argv[2], 0) for n in json.load(sys.stdin) if n.get("name") == sys.argv[1]))' "$1" "$2"
}

# inject NAME SECTOR COUNT: an error that the kernel knows nothing of until a scrub.
inject() {
  on_node "ndctl inject-error --no-notify --saturate --block $2 --count $3 $(listed "$1" dev)"
}

@test "the scrub finds hidden errors, and those of the named namespaces are cleared" {
  inject files "$(sector_of /mnt/files/b/g17 4096)" 2
  inject heap 1000 8
  inject other 2000 1
  [ "$(listed files badblock_count)" = 0 ]

  run playbook repair -e pmem_allow_clear_errors=files,heap -e pmem_validate_passive=true
  expect_words "the file /mnt/files/b/g17, bytes 4096 to 5119" "4 KiB at byte 512000 of heap"
  [ "$(damage_record | tail -1 | xargs -n 1 | sort | xargs)" = "/mnt/files/b/g17 cleared unknown" ]

  on_node 'ndctl start-scrub nfit_test.0; ndctl wait-scrub nfit_test.0; echo 3 >/proc/sys/vm/drop_caches'
  [ "$(listed files badblock_count) $(listed heap badblock_count) $(listed other badblock_count)" = "0 0 1" ]
  [ "$(listed heap mode)" = devdax ]
  [ "$(changed_files files)" = /mnt/files/b/g17 ]
  on_node 'cmp -i 4096:0 -n 1024 /mnt/files/b/g17 /dev/zero'
}
