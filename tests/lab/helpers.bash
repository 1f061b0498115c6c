# Shared by the lab scenarios. A file's tests share one guest, which outlives the file: tests/lab/run stops it.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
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

# Leaves the node running, with blank modules and none of daxready's state.
blank_node() {
  if lab list | grep -q "^$NODE running" && on_node 'test ! -d /sys/module/nfit_test'; then
    lab blank "$NODE"
  else
    lab stop "$NODE"
    lab start "$NODE"
  fi
}

# Sets the variables for the rest of the file, from YAML on standard input.
declare_variables() {
  cat >"$BATS_FILE_TMPDIR/variables.yml"
}

# playbook NAME [ARGUMENT...]: runs playbooks/NAME.yml on the node, with reports in $BATS_FILE_TMPDIR/reports.
playbook() {
  local name=$1 variables=()
  shift
  [ ! -s "$BATS_FILE_TMPDIR/variables.yml" ] || variables=(-e "@$BATS_FILE_TMPDIR/variables.yml")
  lab inventory "$NODE" >"$BATS_FILE_TMPDIR/inventory.json"
  (cd "$BATS_FILE_TMPDIR" &&
    ansible-playbook -i inventory.json "$ROOT/playbooks/$name.yml" "${variables[@]}" "$@" </dev/null 2>&1 3>&-)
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
