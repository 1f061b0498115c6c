# For the scenarios that follow a page of docs/ word for word. The pages call their node n7.
#
# A `yaml` block becomes the file $HOST_VARS. In a `console` block, "$ " starts a command for the controller, and "n7# " one
# for the node. A command must succeed, except a playbook that ends in "# is refused" or "# fails". The lines below it must
# appear in its output, in that order; "..." stands for anything.

on_controller() {
  bash -c "$1" </dev/null 2>&1 3>&-
}

# follow PAGE SECTION: carries out what stands under a heading that starts with SECTION. "# " is the page's opening.
follow() {
  local line block='' is_chosen=false steps=0 unread=''
  while IFS= read -r -u 4 line; do
    if [[ -z $block && $line == '#'* ]]; then
      if [[ $line == "$2"* ]]; then is_chosen=true; else is_chosen=false; fi
    elif [[ $line == '```'* ]]; then
      block=${line#'```'}
      if $is_chosen && [ "$block" = yaml ]; then : >"$HOST_VARS"; fi
    elif $is_chosen && [ -n "$block" ]; then
      carry_out "$block" "$line" || return
      steps=$((steps + 1))
    fi
  done 4<"$ROOT/docs/$1.md"
  [ "$steps" -gt 0 ]
}

carry_out() {
  case $1:$2 in
    yaml:*) echo "$2" >>"$HOST_VARS" ;;
    'console:$ '*'# is refused' | 'console:$ '*'# fails') run_command 2 on_controller "${2#\$ }" ;;
    'console:$ '*) run_command 0 on_controller "${2#\$ }" ;;
    'console:n7# '*poweroff) on_node "${2#n7# }" || [ $? = 255 ] ;; # the connection may go first
    'console:n7# '*) run_command 0 on_node "${2#n7# }" ;;
    console:*) expect_shown "$2" ;;
    *) return 1 ;;
  esac
}

# run_command STATUS on_controller|on_node COMMAND
# shellcheck disable=SC2154 # bats sets output
run_command() {
  echo "$3"
  run "$2" "$3"
  expect_status "$1" || return
  unread=$(comparable "$output")
}

# Finds a line of the page in the part of the last command's output that earlier lines haven't matched.
expect_shown() {
  local piece
  while read -r piece; do
    [[ $unread == *"$piece"* ]] || {
      printf 'the page shows "%s", which is missing or out of order in:\n%s\n' "$piece" "$output"
      return 1
    }
    unread=${unread#*"$piece"}
  done < <(comparable "$1" | sed 's/\.\.\./\n/g')
}

# Ansible folds long lines, and the kernel numbers its devices anew at each boot.
comparable() {
  tr -s '[:space:]' ' ' <<<"$1" | sed -E 's/\b(region|namespace|nmem|pmem)[0-9]+(\.[0-9]+)?/\1N/g'
  echo
}
