# The recipe, seen through stock tools alone, so that the certifier doesn't share the provisioner's mistakes.
# A shortfall is a warning, since other checks measure the fast path. recipe.bats runs this.

HUGE_PAGE=2097152

# pmem-validate starts Bats before it has read the node, and names the mounts later through a pipe: all of them, one a
# line, and then those meant for DAX. Run by hand, the suite looks at every mount of a /dev/pmem device.
find_mounts() {
  if [ -n "${DAXREADY_PIPE-}" ]; then
    { IFS= read -r -d '' DAXREADY_MOUNTS && IFS= read -r -d '' DAXREADY_DAX_MOUNTS; } <"$DAXREADY_PIPE"
    echo '# the mounts are known' >&3 # the time limit counts from the last line
  elif [ -z "${DAXREADY_MOUNTS+set}" ]; then
    DAXREADY_MOUNTS=$(mounts_of '^/dev/pmem[0-9.]+s?(p?[0-9]+)?$')
    DAXREADY_DAX_MOUNTS=$(mounts_of '^/dev/pmem[0-9.]+(p[0-9]+)?$')
  fi
}

mounts_of() {
  printf '%b' "$(findmnt --raw --noheadings --output SOURCE,TARGET | awk -v source="$1" '$1 ~ source { print $2 }')"
}

# finding STATUS CAUSE SUMMARY [REMEDY], about the current mount.
finding() {
  if [ -n "${DAXREADY_PIPE-}" ]; then
    printf '# finding\037%s\037%s\037%s\037%s\037%s\037%s\n' "${check//_/-}" "$mount" "$1" "$2" "$3" "${4-}" >&3
  else
    printf '# %s %s %s: %s. %s\n' "$1" "${check//_/-}" "$mount" "$3" "${4-}" >&3
  fi
  [[ $1 != fail && $1 != error ]] || spoiled=1
}

# Calls each function for each mount, with $mount, $quoted, $device, $filesystem and $options set. The last in the
# table is the one on top. They run side by side, so that one that hangs holds up no other.
for_each_mount() {
  spoiled=0 started=()
  while IFS= read -r mount && [ -n "$mount" ]; do
    printf -v quoted %q "$mount"
    read -r device filesystem options < <(findmnt -rnvf -d backward -o SOURCE,FSTYPE,OPTIONS --mountpoint "$mount") || device=
    for check in "$@"; do
      run_check &
      started+=($!)
    done
  done <<<"$DAXREADY_MOUNTS"
  for process in "${started[@]}"; do wait "$process" || spoiled=1; done
  return "$spoiled"
}

run_check() {
  if [ -n "$device" ]; then "$check"; else finding error not-mounted "findmnt doesn't list it" "Mount it, and run again."; fi
  exit "$spoiled"
}

has() { [[ ,$1, == *,$2,* ]]; }
has_dax() { has "$1" dax || has "$1" dax=always; }
wants_dax() { [[ $'\n'$DAXREADY_DAX_MOUNTS$'\n' == *$'\n'"$mount"$'\n'* ]]; }

# ask PACKAGE COMMAND...: leaves the command's output in $answer, or reports why there is none.
ask() {
  local package=$1
  shift
  if ! command -v "$1" >/dev/null; then
    finding error missing-tool "$1 is not installed" "Install the package $package."
  elif answer=$("$@" 2>&1 </dev/null); then
    return 0
  elif ((EUID)); then
    finding error unprivileged "not allowed to run $1 on it" "Run pmem-validate as root, with sudo."
  else
    finding error tool-failed "$1 failed: ${answer//$'\n'/ }" "See the kernel's log for the state of the filesystem."
  fi
  return 1
}

# number PATTERN: the pattern's first group in $answer, or 0, in $number.
number() {
  number=0
  [[ ! $answer =~ $1 ]] || number=${BASH_REMATCH[1]}
}

stripe_unit() {
  local block remedy
  if ! wants_dax; then
    finding skip no-dax-wanted "the filesystem is meant to run without DAX"
    return
  fi
  case $filesystem in
    xfs)
      ask xfsprogs xfs_io -r -c statfs "$mount" || return 0
      number 'geom\.bsize = ([0-9]+)' && block=$number
      number 'geom\.sunit = ([0-9]+)'
      remedy="The next time that you make the filesystem, run mkfs.xfs with -d su=2m,sw=1."
      ;;
    ext4)
      ask e2fsprogs dumpe2fs -h "$device" || return 0
      number 'Block size: +([0-9]+)' && block=$number
      number 'RAID stride: +([0-9]+)'
      remedy="Run \`tune2fs -E stride=512,stripe_width=512 \$(findmnt -nvf -o SOURCE $quoted) && mount -o remount,stripe=512 $quoted\`."
      ;;
    *)
      finding skip other-filesystem "the recipe is for XFS and ext4"
      return
      ;;
  esac
  if ((number > 0 && number * block % HUGE_PAGE == 0)); then
    finding pass "" "the stripe unit is $((number * block >> 20)) MiB"
  else
    finding warn stripe-unit "the stripe unit is $((number * block >> 10)) KiB, not 2 MiB" "$remedy"
  fi
}

extent_hint() {
  if ! wants_dax; then
    finding skip no-dax-wanted "the filesystem is meant to run without DAX"
  elif [ "$filesystem" != xfs ]; then
    finding skip other-filesystem "only XFS has extent size hints"
  elif ask xfsprogs xfs_io -r -c extsize "$mount"; then
    number '^\[([0-9]+)\]'
    if ((number > 0 && number % HUGE_PAGE == 0)); then
      finding pass "" "new files inherit an extent size hint of $((number >> 20)) MiB"
    else
      finding warn extent-hint "the extent size hint is $((number >> 10)) KiB, so files that grow may get small pages" \
        "Run \`xfs_io -c 'extsize 2m' $quoted\`."
    fi
  fi
}

mount_options() {
  if wants_dax && ! has_dax "$options"; then
    finding warn no-dax-option "mounted without the option dax, so only files with the DAX attribute bypass the cache" \
      "To use DAX for every file, add dax to its options in /etc/fstab, and mount it again."
  elif has "$options" discard; then
    finding warn discard "mounted with discard, which persistent memory doesn't need" \
      "Remove discard from its options in /etc/fstab, and mount it again."
  elif ! has "$options" noatime; then
    finding warn atime "mounted without noatime, so reading a file writes to the device" \
      "Run \`mount -o remount,noatime $quoted\`, and add noatime to its options in /etc/fstab."
  else
    finding pass "" "$options"
  fi
}
