#!/usr/bin/env bash
# The launcher, on a pretend machine whose compilers and installers only write down how they were called.
# launcher_test.sh NAME runs test_NAME; with no argument it lists the names.
set -euo pipefail

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

mock() {
  printf '#!%s\n%s\n' "$BASH" "$2" >"$machine/bin/$1"
  chmod +x "$machine/bin/$1"
}

# Debian with nvcc and sudo, on which the headers in $machine/absent are missing.
set_up() {
  machine=$(mktemp -d)
  trap 'rm -rf "$machine"' EXIT
  kit="$machine/my course/span lab"
  mkdir -p "$machine/bin" "$kit"
  cp -r "$source_root/spanlab" "$source_root/scripts" "$kit"
  touch "$machine/calls" "$machine/absent"
  local tool
  for tool in bash cat dirname env flock grep id mkdir readlink rm sleep touch chmod addr2line mktemp cp ln; do
    ln -s "$(type -P "$tool")" "$machine/bin/$tool"
  done
  # shellcheck disable=SC2016 # each body is expanded when its mock runs
  {
    mock uname 'if [[ ${1:-} == -m ]]; then echo "${PROCESSOR:-x86_64}"; else echo "${SYSTEM:-Linux}"; fi'
    mock getconf 'echo "glibc ${GLIBC:-2.36}"'
    mock nvcc 'echo "Cuda compilation tools, release ${CUDA:-13.0}"
      [[ $1 != -ccbin ]] || (($("$2" -dumpversion) <= ${NEWEST_GCC:-14})) || { echo "error: unsupported GNU"; exit 1; }'
    mock g++ 'case $1 in
        -dumpversion) if [[ $0 == *g++-* ]]; then echo "${0##*-}"; else echo "${GCC:-12}"; fi ;;
        -print-file-name=*) echo "$HOME/${1#*=}" ;;
        *) ! grep -qFf "$HOME/absent" ;;
      esac'
    mock apt-cache '[[ $2 == "${UNKNOWN:-}" ]] || echo "Package: $2"'
    mock sudo '[[ $1 == -n ]] || "$@"'
    mock apt-get 'echo "apt-get $*" >>"$HOME/calls"; [[ ${*: -1} != g++-* ]] || cp "$HOME/bin/g++" "$HOME/bin/${*: -1}"'
    mock ninja '[[ -f $2/built-$4 ]] && echo "ninja: no work to do."'
    mock cmake '[[ $1 != --version ]] || { echo "cmake version ${CMAKE:-3.22.1}"; exit; }
      echo "CXX=${CXX##*/} cmake $*" >>"$HOME/calls"; echo chatter
      if [[ $1 == -S ]]; then touch "$2/build/$4/build.ninja"; exit; fi
      [[ -z ${BROKEN:-} ]] || { echo "error: no such thing"; exit 1; }
      for step in {1..40}; do echo "[$step/40] Building"; done
      sleep 0.2; mkdir -p "$2/bin"; touch "$2/built-$4"
      echo "printf \"[%s]\" \"\$@\"" >"$2/bin/spanlab"; chmod +x "$2/bin/spanlab"'
    mock micromamba 'echo "micromamba $*" >>"$HOME/calls"; echo chatter
      meta=$4/conda-meta; mkdir -p "$meta" "$4/bin"; touch "$meta/history"
      for spec in "${@:8}"; do
        [[ $spec == *=* ]] || spec+==1.0
        rm -f "$meta/${spec%=*}"-[0-9]*; touch "$meta/${spec/=/-}-0.json"
        [[ $spec != gxx=* ]] || cp "$HOME"/bin/{nvcc,g++} "$4/bin"
      done'
  }
}

# launch [NAME=value...] -- ARGUMENT...: sets status, out and errors.
launch() {
  local settings=()
  while [[ $1 != -- ]]; do settings+=("$1") && shift; done
  status=0
  out=$(env -i "HOME=$machine" "PATH=$machine/bin" CUDA_HOME=/none "${settings[@]}" "$kit/spanlab" "${@:2}" 2>"$machine/errors.$BASHPID" \
    </dev/null) || status=$?
  errors=$(cat "$machine"/errors.*)
  calls=$(<"$machine/calls")
}

# expect TEXT PATTERN and refute TEXT PATTERN, with a regular expression.
expect() { [[ $1 =~ $2 ]] || { printf 'expected /%s/ in:\n%s\n' "$2" "$1" && exit 1; }; }
refute() { [[ ! $1 =~ $2 ]] || { printf 'did not expect /%s/ in:\n%s\n' "$2" "$1" && exit 1; }; }

test_passes_arguments_on_and_keeps_standard_output_clean() {
  launch -- check --from "a b" --json
  expect "$status $out" '^0 \[check]\[--from]\[a b]\[--json]$'
  refute "$calls" 'apt-get|micromamba'
}

test_installs_only_what_the_command_lacks() {
  printf '%s\n' muParser.h gtest.h >"$machine/absent"
  launch -- check
  expect "$calls" 'apt-get [^'$'\n'']* install [^'$'\n'']*recommends libmuparser-dev'$'\n''.*TESTS=OFF.*--target kit$'
  launch -- test
  expect "$calls" 'libgtest-dev.*TESTS=ON.*--target all$'
}

test_builds_the_second_program_only_for_its_commands() {
  printf '%s\n' archive.h seccomp.h >"$machine/absent"
  launch -- check
  refute "$calls" 'libarchive|libseccomp'
  launch -- check --sandbox=auto
  expect "$calls" 'libseccomp-dev.*--target sandbox$'
  refute "$calls" 'libarchive'
  launch -- --course "a b" pack scan
  expect "$calls" 'libarchive-dev.*--target class$'
  refute "$calls" 'doxygen|gnuplot'
  : >"$machine/calls"
  launch -- check --sandbox auto
  expect "$calls" '^$'
}

test_goes_on_without_a_wish_and_asks_only_once() {
  rm "$machine/bin/apt-get"
  launch -- grade
  expect "$status $out $errors" '^0 \[grade] .*lacks: bubblewrap gnuplot-nox.*going on without them'
  refute "$calls" micromamba
  rm "$machine"/errors.*
  launch -- grade
  expect "$status:$errors" '^0:$'
}

test_does_and_says_nothing_when_nothing_changed() {
  launch -- test
  rm "$machine"/errors.*
  touch "$kit/build/default/built-kit"
  : >"$machine/calls"
  launch -- check
  expect "$status:$calls:$errors" '^0::$'
}

test_takes_conda_without_a_recent_nvcc_and_adds_to_it_later() {
  launch CUDA=11.8 -- check
  expect "$status $out" '^0 \[check]$'
  expect "$calls" '^micromamba create .*--channel conda-forge cuda-version=13.0 '
  refute "$calls" 'gtest|apt-get'
  launch -- test
  expect "$calls" 'micromamba install .*conda-forge .*gtest gmock rapidcheck'
}

test_picks_a_host_compiler_that_nvcc_accepts() {
  cp "$machine/bin/g++" "$machine/bin/g++-12"
  launch CUDA=12.0 GCC=13 NEWEST_GCC=12 -- check
  expect "$status $errors" '^0 .*nvcc 12.0 does not work with .*g\+\+: error: unsupported GNU.*using .*g\+\+-12'
  expect "$calls" '^CXX=g\+\+-12 cmake -S'
}

test_installs_a_host_compiler_where_none_fits() {
  launch CUDA=12.0 GCC=13 NEWEST_GCC=12 -- check
  expect "$status $calls" '^0 .*recommends g\+\+-12.CXX=g\+\+-12 cmake -S'
}

test_keeps_a_working_nvcc_when_only_a_library_is_missing() {
  rm "$machine/bin/apt-get"
  echo muParser.h >"$machine/absent"
  launch CUDA=12.4 -- check
  expect "$status $calls" "^0 micromamba create .*env-libraries .* muparser .*NVCC_EXECUTABLE=$machine/bin/nvcc "
  refute "$calls" 'cuda|gxx'
}

test_takes_a_newer_cmake_from_conda_where_apt_has_none() {
  launch CMAKE=3.16.3 -- check
  expect "$status $calls" '^0 .*recommends cmake.micromamba create .*env-libraries .* cmake '
}

test_leaves_toml_to_cmake_where_apt_lacks_it() {
  rm "$machine/bin/micromamba"
  printf '%s\n' muParser.h toml.h >"$machine/absent"
  launch GCC=11 CUDA=12.8 UNKNOWN=libtomlplusplus-dev -- check
  expect "$status $out $calls" '^0 \[check] .*recommends libmuparser-dev'
  refute "$calls" toml
}

test_picks_a_cuda_that_the_driver_supports() {
  local driver cuda gcc
  # The environment is shared, so it changes only for a driver that cannot run what it holds.
  while read -r driver cuda gcc; do
    mock nvidia-smi "echo '| NVIDIA-SMI 550.54   Driver Version: 550.54   CUDA Version: $driver  |'"
    rm -rf "$kit/build"
    launch CUDA=11.8 -- check
    expect "$driver: $(ls "$machine/.local/share/spanlab/env/conda-meta")" "cuda-version-$cuda-.*gxx-$gcc-"
  done <<<$'13.1 13.0 14\n12.9 12.8 14\n12.5 12.4 13\n13.0 12.4 13\n12.2 12.0 12\n11.4 12.0 12'
  expect "$errors" 'supports only CUDA 11.4'
  launch SPANLAB_ROUTE=portable SPANLAB_CUDA=12.6 -- check
  expect "$calls" 'env-portable .*cuda-version=12.6 .*gxx=11 sysroot_linux-64=2.28'
}

test_shows_progress_without_a_terminal() {
  launch -- check
  expect "$errors" 'building: step 4 of 40.*building: step 40 of 40'
  refute "$errors" 'chatter|step 5 '
}

# Its programs start unless the C++ library beside them says "old".
add_prebuilt() {
  mkdir -p "$kit"/prebuilt/{bin,{lib,libexec,share}/spanlab}
  printf '%s\n' 'format 1' 'architecture x86_64' 'processor ' 'glibc 2.28' 'g++ 12' >"$kit/prebuilt/needs.txt"
  echo bundled | tee "$kit"/prebuilt/lib/spanlab/{libstdc++.so.6,libgcc_s.so.1} >/dev/null
  # shellcheck disable=SC2016 # it is expanded when the program runs
  echo 'library=$(cat "${0%/prebuilt/*}/prebuilt/lib/spanlab/libstdc++.so.6"); [ $library != old ] &&
    echo "prebuilt $library ${CUDAHOSTCXX##*/} $*"' | tee "$kit"/prebuilt/{bin/spanlab,libexec/spanlab/spanlab-class} >/dev/null
}

test_runs_prebuilt_programs_with_nothing_but_the_compilers() {
  add_prebuilt
  rm "$machine"/bin/{apt-get,micromamba,cmake,ninja}
  printf '%s\n' muParser.h toml.h archive.h >"$machine/absent"
  launch GLIBC=2.28 -- pack scan
  expect "$status $out:$errors" '^0 prebuilt bundled g\+\+ pack scan:$'
}

test_installs_only_the_compilers_for_prebuilt_programs() {
  add_prebuilt
  launch CUDA=11.8 -- check
  expect "$status $out $calls" '^0 prebuilt .* micromamba create .*cuda-cccl gxx=14 binutils$'
}

test_gives_prebuilt_programs_the_newer_cxx_library_and_follows_an_update() {
  add_prebuilt
  echo newer >"$machine/libstdc++.so.6"
  launch -- check
  expect "$out" '^prebuilt newer '
  echo old >"$machine/libstdc++.so.6"
  echo 'contents changed' >>"$kit/prebuilt/needs.txt"
  launch -- check
  expect "$out" '^prebuilt bundled '
}

test_builds_from_source_where_prebuilt_programs_do_not_suit() {
  local setting reason
  add_prebuilt
  while read -r setting reason; do
    rm -rf "$kit/build" "$machine"/errors.*
    case $setting in
      LOADER=*) echo old >"$kit/prebuilt/lib/spanlab/libstdc++.so.6" ;;
      FEATURE=*) echo 'processor no_such_feature' >>"$kit/prebuilt/needs.txt" ;;
    esac
    launch "$setting" -- check
    expect "$status $out $errors" "^0 \\[check] .*$reason"
    rm "$machine"/errors.*
    launch "$setting" -- check
    expect "$status $out:$errors" '^0 \[check]:$'
  done <<'END'
SPANLAB_PREBUILT=off building the kit
PROCESSOR=aarch64 is for x86_64, and this machine is aarch64
GLIBC=2.9 needs glibc 2.28, and this machine has glibc 2.9
GCC=11 needs g.. 12
LOADER=fails does not start here
FEATURE=absent needs a processor with no_such_feature
END
}

test_names_the_one_thing_to_install() {
  rm "$machine"/bin/{apt-get,micromamba}
  echo muParser.h >"$machine/absent"
  launch -- check
  expect "$status $errors" '^3 .*lacks: libmuparser-dev.*install micromamba'
}

test_points_other_systems_to_their_route() {
  launch SYSTEM=Darwin -- check
  expect "$status $errors" '^3 .*dev container'
  launch SYSTEM=MINGW64_NT-10.0 -- check
  expect "$status $errors" '^3 .*WSL2'
}

test_shows_why_a_build_failed_and_recovers() {
  launch BROKEN=1 -- check
  expect "$status $out$errors" '^3 .*error: no such thing.*the build failed'
  launch -- check
  expect "$status $out" '^0 \[check]$'
}

test_builds_once_for_starts_at_the_same_time() {
  launch -- check &
  launch -- check
  wait
  expect "$status $(grep -c 'cmake --build' "$machine/calls")" '^0 1$'
}

test_starts_afresh_when_the_checkout_has_moved() {
  launch -- check
  touch "$kit/build/default/CMakeCache.txt"
  mv "$kit" "$kit.moved" && kit=$kit.moved
  launch -- check
  expect "$calls" 'span lab.moved --preset'
  refute "$(ls "$kit/build/default")" CMakeCache
}

if (($# == 0)); then
  compgen -A function test_ | sed 's/^test_//'
else
  set_up
  "test_$1"
fi
