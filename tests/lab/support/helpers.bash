# Shared by the lab scenarios. A file's tests share one guest, which outlives the file: tests/lab/run stops it.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
NODE=${DAXREADY_NODE:-node1}
export PATH="$ROOT/.venv/bin:$PATH"
export ANSIBLE_CONFIG="$ROOT/ansible.cfg" ANSIBLE_NOCOLOR=1 ANSIBLE_FORCE_COLOR=0

lab() {
  "$ROOT/lab/lab" "$@" 3>&-
}

# Runs a shell script, given as one argument, on the node. It stops at the first failure.
on_node() {
  lab shell "$NODE" "set -eo pipefail; $1" </dev/null
}

is_node_reusable() {
  lab list | grep -q "^$NODE running" && on_node 'test ! -d /sys/module/nfit_test'
}

# shellcheck disable=SC2120 # scenarios pass options
new_node() {
  lab stop "$NODE"
  lab start "$@" "$NODE"
}

# Leaves the node running, with new modules and none of daxready's state.
blank_node() {
  if is_node_reusable; then lab blank "$NODE"; else new_node; fi
}

# The same with empty labels on the modules, which spares daxready the reading of every byte.
labelled_node() {
  is_node_reusable || new_node
  lab blank --labelled "$NODE"
}

# Removes the default layout's mounts, fstab lines and record, as a reinstall would.
forget_default_mounts() {
  on_node 'umount /mnt/pmem?; chattr -i /mnt/pmem?; rm -r /mnt/pmem? /var/lib/daxready
    sed -i /pmem/d /etc/fstab; systemctl daemon-reload'
}

# Sets the variables for the rest of the file, from YAML on standard input.
declare_variables() {
  cat >"$BATS_FILE_TMPDIR/variables.yml"
}

# playbook NAME [ARGUMENT...]: runs playbooks/NAME.yml on the node, with reports in $BATS_FILE_TMPDIR/reports.
# COLLECTION names another copy of daxready to take it from.
playbook() {
  local name=$1 collection=${COLLECTION:-$ROOT} variables=()
  shift
  [ ! -s "$BATS_FILE_TMPDIR/variables.yml" ] || variables=(-e "@$BATS_FILE_TMPDIR/variables.yml")
  lab inventory "$NODE" >"$BATS_FILE_TMPDIR/inventory.json"
  (cd "$BATS_FILE_TMPDIR" && ANSIBLE_CONFIG=$collection/ansible.cfg \
    ansible-playbook -i inventory.json "$collection/playbooks/$name.yml" "${variables[@]}" "$@" </dev/null 2>&1 3>&-)
}

# The assertions below look at what `run` left, and show it when they fail.
# shellcheck disable=SC2154
expect_status() {
  [ "$status" -eq "$1" ] || {
    printf 'expected status %s, got %s:\n%s\n' "$1" "$status" "$output"
    return 1
  }
}

expect_text() {
  local text
  for text in "$@"; do
    [[ $output == *"$text"* ]] || {
      printf 'expected "%s" in:\n%s\n' "$text" "$output"
      return 1
    }
  done
}

expect_no_text() {
  [[ $output != *"$1"* ]] || {
    printf 'did not expect "%s" in:\n%s\n' "$1" "$output"
    return 1
  }
}

# Writes random data to a file or to the start of a device, and remembers its checksum.
plant() {
  on_node "dd if=/dev/urandom of='$1' bs=1M count=2 conv=fsync,notrunc status=none"
  checksum "$1" >"$BATS_FILE_TMPDIR/planted-${2:-$(basename "$1")}"
}

# expect_planted PATH [LABEL]: the data is still there. LABEL finds data that was planted under another path.
expect_planted() {
  [ "$(checksum "$1")" = "$(cat "$BATS_FILE_TMPDIR/planted-${2:-$(basename "$1")}")" ]
}

checksum() {
  on_node "head -c 2M '$1' | sha256sum"
}

# Like expect_text, but blind to how Ansible folds and quotes a long message.
expect_words() {
  local output
  # shellcheck disable=SC2154 # bats sets lines
  output=$(printf '%s ' "${lines[@]}" | tr -s ' ' | sed "s/''/'/g")
  expect_text "$@"
}

expect_consent_asked_for() {
  local name
  for name in "$@"; do
    expect_words "add \"$name\" to pmem_allow_destroy" || return
  done
}

# Changes when anything on persistent memory is mounted again, or fstab is edited.
mounts_and_fstab() {
  on_node 'grep /dev/pmem /proc/self/mountinfo || true; cat /etc/fstab
    systemctl show --property=Id,ActiveEnterTimestampMonotonic "mnt-*.mount" | xargs -r -n 2 | grep -v =0 | sort'
}

expect_certified() {
  python3 - "$BATS_FILE_TMPDIR/reports/$NODE.json" <<'PYTHON'
import json, sys
certificate = json.load(open(sys.argv[1]))
passed = {check["id"] for check in certificate["checks"] if check["status"] == "pass"}
assert certificate["verdict"] == "certified", certificate
assert passed >= {"page-cache-bypass", "huge-pages", "nt-store", "layout"}, certificate
PYTHON
}

# After a playbook run with -vvv: the SSH commands and file transfers that it made.
expect_remote_calls_at_most() {
  local calls
  calls=$(grep -c 'SSH: EXEC' <<<"$output")
  echo "remote calls: $calls"
  [ "$calls" -ge 1 ] && [ "$calls" -le "$1" ]
}

# store_unsynced PATH WORD: stores through a shared mapping, and neither syncs nor flushes.
store_unsynced() {
  on_node "python3 -c 'import mmap, os
mmap.mmap(os.open(\"$1\", os.O_RDWR), 2 << 20)[:16] = b\"$2\".ljust(16, bytes(1))'"
}

load_stored() {
  on_node "python3 -c 'import mmap, os
print(mmap.mmap(os.open(\"$1\", os.O_RDWR), 2 << 20)[:16].rstrip(bytes(1)).decode())'"
}

# Starts a process on the node that keeps the value of a Python expression, such as an open file, until stop_holder.
start_holder() {
  on_node "setsid python3 -Ic 'import mmap, os, time
held = $1
open(\"/run/holder\", \"w\").write(str(os.getpid())); time.sleep(3600)' >/dev/null 2>&1 &
    for _ in \$(seq 120); do [ -s /run/holder ] && exit; sleep 0.5; done; exit 1"
}

holder_pid() {
  on_node 'cat /run/holder'
}

stop_holder() {
  # shellcheck disable=SC2016 # the guest expands it
  on_node '[ ! -e /run/holder ] || { pid=$(cat /run/holder); rm /run/holder; kill "$pid"; tail --pid="$pid" -f /dev/null; }'
}

# An offset that sampling misses in any namespace of 640 MiB or more.
# shellcheck disable=SC2034 # for the scenarios
BETWEEN_SAMPLES=$((5 << 20 | 12345))

# write_byte DEVICE OFFSET
write_byte() {
  on_node "printf x | dd of=$1 bs=1 seek=$2 conv=fsync,notrunc status=none"
}

expect_byte() {
  [ "$(on_node "dd if=$1 bs=1 skip=$2 count=1 status=none")" = x ]
}

expect_clean_boot() {
  run on_node 'systemctl is-system-running --wait || true; systemctl is-active local-fs.target; journalctl --boot --quiet'
  expect_status 0
  expect_no_text "ordering cycle"
  expect_no_text "emergency.target"
}

# unpack_release COMMIT: prints the directory, for COLLECTION.
unpack_release() {
  local release=$BATS_FILE_TMPDIR/release-$1
  mkdir "$release"
  git -C "$ROOT" archive --output "$release.tar" "$1" && tar -xf "$release.tar" -C "$release" && echo "$release"
}
