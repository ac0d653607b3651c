# shellcheck shell=bash
# What the tests of the built kit share. Such a script ends with `run_test "$@"`: given NAME and BUILD it runs test_NAME
# with that build folder, and given nothing it lists the names.

readonly skipped=77

skip() { echo "skipped: $*" && exit $skipped; }
fail() { printf '%s\n' "$@" && exit 1; }
expect() { [[ $1 =~ $2 ]] || fail "expected /$2/ in:" "$1"; }
# expect_json FILE CONDITION
expect_json() { jq -e "$2" "$1" >/dev/null || fail "expected $2 of:" "$(<"$1")"; }

# exits STATUS COMMAND...: sets `said`.
exits() {
  local status=0
  said=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "status $status, not $1, from ${*:2}:" "$said"
}

# Sets `own_mounts` to the words that run a command with mounts of its own, or skips the test.
require_own_mounts() {
  own_mounts=(unshare --mount)
  ((EUID == 0)) || own_mounts+=(--map-root-user)
  "${own_mounts[@]}" true 2>/dev/null || skip "the kernel gives this user no mount namespace"
}

# The test starts in an empty folder, `desk`, whose name has a space.
run_test() {
  (($# > 0)) || { compgen -A function test_ | sed 's/^test_//' && return; }
  # shellcheck disable=SC2034 # the tests read it
  build=$2
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  desk="$scratch/my desk"
  mkdir "$desk" && cd "$desk" || return
  set_up
  "test_$1"
}
