# shellcheck shell=bats
# Bats is slow to start a test and to read a line, so there is one test, and its code is in recipe.bash.

@test "the mounts follow the recipe" {
  (
    trap - DEBUG # Bats would trace every command
    # shellcheck source=recipe.bash
    source "$BATS_TEST_DIRNAME/recipe.bash"
    find_mounts
    for_each_mount mount_options stripe_unit extent_hint
  )
}
