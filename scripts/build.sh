# shellcheck shell=bash
# Keeps the launcher's build folder up to date. Needs `root`, and install.sh.

# shellcheck source=scripts/prebuilt.sh
source "${root:?}/scripts/prebuilt.sh"

preset=${SPANLAB_PRESET:-default}

# open_folder NAME locks build/NAME, and reads from its stamp what it was set up for.
open_folder() {
  build=$root/build/$1
  stamp=$build/launcher.txt log=$build/launcher.log
  mkdir -p "$build" 2>/dev/null || true
  [[ -w $build ]] || fail "cannot write to $build. Copy the kit to a folder of your own."
  exec 9>"$build/launcher.lock"
  flock -w 1 9 || { say "waiting for another spanlab to finish building." && flock 9; }

  route='' stamp_needs='' stamp_root='' nvcc='' host=''
  [[ -f $stamp ]] || return 0
  { read -r route && read -r stamp_needs && IFS= read -r stamp_root && IFS= read -r nvcc && IFS= read -r host; } <"$stamp" ||
    true
}

write_stamp() { printf '%s\n' "$route" "$stamp_needs" "$root" "$nvcc" "$host" >"$stamp"; }

give_up() {
  touch -c -d @0 "$stamp" # the next start looks at the packages again
  fail "$1 Deleting $build starts afresh; docs/setup.md has more."
}

is_met() { [[ " $stamp_needs " == *" $1 "* || " $stamp_needs " == *" tests "* ]]; }

is_set_up_for() {
  local need
  for need in "$@"; do
    is_met "$need" || return
  done
  [[ $stamp -nt ${packages:?} && $stamp_root == "$root" && -x $nvcc && -x $host ]] &&
    [[ $route == "${SPANLAB_ROUTE:-$route}" ]] &&
    [[ $route == system || -d $(environment) ]]
}

# A folder keeps the needs that it has met, so that commands can take turns without setting it up again.
meet_needs() {
  local need needs
  read -r -a needs <<<"$stamp_needs"
  for need in "$@"; do
    is_met "$need" || needs+=("$need")
  done
  install_packages "${route:-system}" "${needs[@]}"
  stamp_needs=${needs[*]}
}

configure() {
  local before="$route $stamp_root $nvcc $host" tests=OFF
  if [[ $root == /mnt/[a-z]/* && -n ${WSL_DISTRO_NAME:-} ]]; then
    say "this checkout is on a Windows drive, where builds are several times slower than under ~."
  fi
  meet_needs "$@"
  enter_route
  if is_met tests; then tests=ON; fi
  # CMake remembers the compilers and the source folder, and copes with no change of either. It also remembers a header of
  # the system's that an environment has since got too. A folder that was configured by hand has no stamp, and is kept.
  if [[ $route != system || (-f $stamp && $before != "$route $root $nvcc $host") ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  fi
  say "configuring $build"
  with_progress configuring cmake -S "$root" --preset "$preset" "-DCUDAToolkit_NVCC_EXECUTABLE=$nvcc" \
    "-DSPANLAB_TESTS=$tests" || give_up "CMake could not configure the kit."
  write_stamp
}

compile() {
  local target=$1 what="the kit"
  if [[ $target == all ]]; then what="the kit and its tests"; fi
  [[ $(ninja -C "$build" -n "$target" 2>&1) != *"no work to do"* ]] || return 0
  say "building $what. The first time takes a few minutes."
  with_own_progress building cmake --build "$build" --target "$target" || give_up "the build failed."
}

# prepare TARGET NEED...: leaves the target's programs in `build`, and their tools on PATH.
prepare() {
  if ! prepare_prebuilt "${@:2}"; then
    open_folder "$preset"
    if is_set_up_for "${@:2}" && [[ -f $build/build.ninja ]]; then enter_route; else configure "${@:2}"; fi
    compile "$1"
  fi
  exec 9>&-
}
