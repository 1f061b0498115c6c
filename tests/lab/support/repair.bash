# Shared by the scenarios of media errors. They find blocks with filefrag, which shares no code with daxready.

# QEMU can't clear an error, so a later write of metadata to a bad range would shut the filesystem down.
write_back() {
  on_node "fsfreeze --freeze '$1'; fsfreeze --unfreeze '$1'"
}

# fill DIRECTORY: 200 files of random data, and their checksums in /root/NAME.sums.
fill() {
  on_node "cd '$1'; mkdir -p a/deep b
    head -c 6400K /dev/urandom | split -b 64K -d - a/deep/f
    head -c 6400K /dev/urandom | split -b 64K -d - b/g
    find '$1' -type f -exec sha256sum {} + >/root/$(basename "$1").sums"
  write_back "$1"
}

# sector_of FILE BYTE: the sector of the filesystem's device that holds this byte of the file's first extent.
sector_of() {
  local first
  first=$(on_node "filefrag -b512 -e '$1'" | awk '$1 == "0:" {print $4 + 0}')
  echo $((first + $2 / 512))
}

# disk_of NAME: the kernel's name of the block device that is mounted at /mnt/NAME.
disk_of() {
  basename "$(on_node "findmnt -no SOURCE /mnt/$1")"
}

# QEMU has no media errors, but the driver refuses every read of a range in the disk's own list, as it does for real ones.
# mark_bad DISK SECTOR COUNT
mark_bad() {
  on_node "echo $2 $3 >/sys/block/$1/badblocks"
}

# The next run is killed as soon as it has enabled a namespace in raw mode.
kill_when_raw() {
  lab shell "$NODE" 'install /dev/stdin /usr/local/sbin/ndctl' <<'SHELL'
#!/bin/sh
/usr/bin/ndctl "$@" || exit
[ "$1" != enable-namespace ] || { rm "$0"; kill -KILL $PPID; }
SHELL
}

# Prints the hits of bad-blocks, one a line: namespace, kind, path, offset in the file, length and note.
hits() {
  on_node "pmem-validate --passive --only bad-blocks --format json $* || true" | python3 -c '
import json, sys
for check in json.load(sys.stdin)["checks"]:
    for hit in check["evidence"].get("hits", []):
        print(*(hit[key] for key in ("in", "kind", "path", "file_offset", "length", "note") if key in hit))'
}

expect_lines() {
  # shellcheck disable=SC2154 # bats sets output
  diff <(printf '%s\n' "$@" | sort) <(sort <<<"$output")
}

# changed_files NAME: those whose checksum is no longer what `fill` noted.
changed_files() {
  on_node "sha256sum --quiet -c /root/$1.sums 2>/dev/null || true" | sed 's/: FAILED.*//'
}

# Prints each entry of the controller's record: its event, and the paths that it names.
damage_record() {
  python3 -c '
import json, sys
for entry in json.load(open(sys.argv[1]))["entries"]:
    print(entry["event"], *(hit.get("path", hit["kind"]) for n in entry["namespaces"] for hit in n["hits"]))' \
    "$BATS_FILE_TMPDIR/reports/$NODE.damage.json"
}
