# shellcheck shell=bash
# Keeps the launcher's build folder up to date. Needs `root`, and install.sh.

preset=${SPANLAB_PRESET:-default}
build=${root:?}/build/$preset
stamp=$build/launcher.txt # what the folder was set up for: the route, the need and the checkout, a line each

# Runs a step with its output in a log, which is shown only if the step fails.
quietly() {
  "$@" &>"$build/launcher.log" </dev/null && return
  cat "$build/launcher.log"
  return 1
}

give_up() {
  touch -c -d @0 "$stamp" # the next start looks at the packages again
  fail "$1 Deleting $build starts afresh; docs/setup.md has more."
}

configure() {
  local need=$1 old_route=$route tests=OFF needs=(kit)
  if [[ $need == tests ]]; then tests=ON needs=(kit tests); fi
  if [[ $root == /mnt/[a-z]/* && -n ${WSL_DISTRO_NAME:-} ]]; then
    say "this checkout is on a Windows drive, where builds are several times slower than under ~."
  fi
  install_packages "${route:-system}" "${needs[@]}"
  enter_route
  # CMake remembers the compiler and the source folder, and copes with no change of either.
  if [[ $route != "${old_route:-system}" || $root != "${stamp_root:-$root}" ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  fi
  say "configuring $build"
  quietly cmake -S "$root" --preset "$preset" "-DSPANLAB_TESTS=$tests" || give_up "CMake could not configure the kit."
  printf '%s\n' "$route" "$need" "$root" >"$stamp"
}

compile() {
  local target=$1 what="the kit" show=(quietly)
  if [[ $target == all ]]; then what="the kit and its tests"; fi
  [[ $(ninja -C "$build" -n "$target" 2>&1) != *"no work to do"* ]] || return 0
  say "building $what. The first time takes a few minutes."
  if [[ -t 2 ]]; then show=(); fi
  "${show[@]}" cmake --build "$build" --target "$target" || give_up "the build failed."
}

is_configured_for() {
  [[ $stamp -nt ${packages:?} && -f $build/build.ninja && $stamp_root == "$root" ]] &&
    [[ $stamp_need == "$1" || $stamp_need == tests ]] &&
    [[ $route == "${SPANLAB_ROUTE:-$route}" ]] &&
    [[ $route == system || -d ${environment:?} ]]
}

# prepare kit|tests TARGET: leaves the target built, and its tools on PATH.
prepare() {
  mkdir -p "$build" 2>/dev/null || true
  [[ -w $build ]] || fail "cannot write to $build. Copy the kit to a folder of your own."
  exec 9>"$build/launcher.lock"
  flock -w 1 9 || { say "waiting for another spanlab to finish building." && flock 9; }

  route='' stamp_need='' stamp_root=''
  if [[ -f $stamp ]]; then { read -r route && read -r stamp_need && IFS= read -r stamp_root; } <"$stamp" || true; fi
  if is_configured_for "$1"; then
    enter_route
  else
    configure "$1"
  fi
  compile "$2"
  exec 9>&-
}
