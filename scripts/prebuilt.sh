# shellcheck shell=bash
# Uses the programs that `handout --prebuilt` put in prebuilt/, where they suit the machine. build.sh includes it.

prebuilt=${root:?}/prebuilt
is_prebuilt=false

# required NAME prints what prebuilt/needs.txt asks for under that name.
required() {
  local name value
  while read -r name value; do
    if [[ $name == "$1" ]]; then echo "$value"; fi
  done <"$prebuilt/needs.txt"
}

# Prints why this machine cannot run the programs, or nothing. It is asked at each start, since machines share a home.
machine_misfit() {
  local glibc feature
  glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null)
  if [[ $(required format) != 1 ]]; then
    echo "has a needs.txt that this launcher cannot read"
  elif [[ $(uname -m) != "$(required architecture)" ]]; then
    echo "is for $(required architecture), and this machine is $(uname -m)"
  elif ! at_least "${glibc#glibc }" "$(required glibc)"; then
    echo "needs glibc $(required glibc), and this machine has ${glibc:-another C library}"
  else
    for feature in $(required processor); do
      grep -qw "$feature" /proc/cpuinfo || { echo "needs a processor with $feature" && break; }
    done
  fi
}

programs_start() {
  "${build:?}/bin/spanlab" --version &>"${log:?}" && "$build/libexec/spanlab/spanlab-class" --version &>"$log"
}

# Lays the programs out like any build folder, with links to the sources. Unpacking may have lost their modes.
copy_programs() {
  local entry
  rm -rf "${build:?}"/{bin,lib,libexec,share} &&
    cp -R "$prebuilt"/{bin,lib,libexec,share} "$build" &&
    chmod -R u+wx "$build"/{bin,lib,libexec} &&
    mkdir "$build/share/spanlab/source" &&
    ln -s "$root/assignments" "$build/share/spanlab" || return
  for entry in "$root"/* "$root"/.[!.]*; do
    [[ ${entry##*/} =~ ^(assignments|build|prebuilt|\.git)$ ]] || ln -s "$entry" "$build/share/spanlab/source"
  done
}

# The grader loads each assignment's cases, which the host compiler builds. So it must run on the newer of the two C++
# libraries: the host compiler's if the programs start with that, and else the one that came with them.
choose_cxx_library() {
  local name file
  for name in libstdc++.so.6 libgcc_s.so.1; do
    file=$("${host:?}" "-print-file-name=$name")
    if [[ -f $file ]]; then cp -L "$file" "$build/lib/spanlab/$name"; fi
  done
  programs_start || { cp "$prebuilt"/lib/spanlab/{libstdc++.so.6,libgcc_s.so.1} "$build/lib/spanlab" && programs_start; }
}

# Sets up build/prebuilt. If the programs turn out not to suit, it leaves the reason there in misfit.txt.
set_up_prebuilt() {
  rm -f "$build/misfit.txt" "$build/needs.txt"
  meet_needs "$@"
  if (($(major_version_of "$host") < $(required g++))); then
    echo "needs g++ $(required g++), and $host is older" >"$build/misfit.txt"
  else
    copy_programs || fail "could not copy $prebuilt to $build. Is the disk full, or the copy incomplete?"
    choose_cxx_library || echo "does not start here ($(<"$log"))" >"$build/misfit.txt"
  fi
  cp "$prebuilt/needs.txt" "$build" && write_stamp
}

# prepare_prebuilt NEED... fails if there are no such programs, or if the kit has to be built from source after all.
prepare_prebuilt() {
  local misfit
  [[ -f $prebuilt/needs.txt && ${SPANLAB_PREBUILT:-} != off ]] || return 1
  misfit=$(machine_misfit)
  if [[ -z $misfit ]]; then
    open_folder prebuilt
    if [[ ! -f $build/needs.txt || $(<"$build/needs.txt") != "$(<"$prebuilt/needs.txt")" ]] || ! is_set_up_for "$@"; then
      skipped_needs='kit kit? class sandbox' set_up_prebuilt "$@"
    fi
    if [[ -f $build/misfit.txt ]]; then misfit=$(<"$build/misfit.txt"); fi
  fi
  if [[ -n $misfit ]]; then
    [[ -f $root/build/${preset:?}/launcher.txt ]] || say "the prebuilt grader $misfit. It will be built from source instead."
    return 1
  fi
  enter_route
  export CUDACXX=${CUDACXX:-${nvcc:?}} CUDAHOSTCXX=${CUDAHOSTCXX:-$host}
  # shellcheck disable=SC2034 # Gradescope's setup.sh reads it
  is_prebuilt=true
}
