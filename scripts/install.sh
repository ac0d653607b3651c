# shellcheck shell=bash
# Gets the packages of packages.txt, from the system or from conda-forge. docs/setup.md describes the routes.

scripts=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=scripts/compilers.sh
source "$scripts/compilers.sh"
# shellcheck source=scripts/progress.sh
source "$scripts/progress.sh"

packages=$scripts/packages.txt
oldest_cmake=3.22
portable_glibc=2.28
skipped_needs='' # the needs that something other than a package meets

say() { echo "spanlab: $*" >&2; }

fail() {
  say "$@"
  exit 3
}

on_terminal() { [[ -t 0 && -t 2 ]]; }

has() { command -v "$1" >/dev/null; }

# Prints the folder of the route's private environment.
environment() {
  local folder=${SPANLAB_ENV:-${XDG_DATA_HOME:-${HOME:-/tmp}/.local/share}/spanlab/env}
  if [[ $route == conda ]]; then echo "$folder"; else echo "${folder%/}-$route"; fi
}

# rows NEED...: the table's rows for those needs, less the first column. "NEED?" gives the wishes of a need.
rows() {
  local need row tests
  while read -r need row; do
    tests=tests
    if [[ $need == *\? ]]; then tests+='?'; fi
    if [[ " $skipped_needs " == *" $need "* || ($need == compilers && $route == libraries) ]]; then continue; fi
    if [[ " $* " == *" $need "* || (" $* " == *" $tests "* && $need =~ ^[a-z] && $need != lint*) ]]; then echo "$row"; fi
  done <"$packages"
}

is_installed() {
  case $1 in
    \<*) "$host" -E -x c++ - <<<"#if !__has_include($1)"$'\n#error\n#endif' &>/dev/null ;;
    cmake) [[ $(cmake --version 2>/dev/null) =~ version\ ([0-9.]+) ]] && at_least "${BASH_REMATCH[1]}" $oldest_cmake ;;
    /*) [[ -e $1 ]] ;;
    *) has "$1" ;;
  esac
}

missing_from_system() {
  local probe debian _
  rows "$@" | while read -r probe debian _; do
    if [[ $debian != - ]] && ! is_installed "$probe"; then echo "$debian"; fi
  done
}

# Prints conda's specifications for these needs, with the compilers' versions filled in from `cuda`.
specifications() {
  local specs spec platform _
  rows "$@" | while read -r _ _ specs; do
    for spec in $specs; do
      case $spec:$route in
        -:*) ;;
        cuda-version:*) echo "$spec=$cuda" ;;
        gxx:portable)
          platform=$(uname -m)
          printf '%s\n' "$spec=$oldest_gcc" "sysroot_linux-${platform#x86_}=$portable_glibc"
          ;;
        gxx:*) echo "$spec=$(gcc_for_cuda "$cuda")" ;;
        *) echo "$spec" ;;
      esac
    done
  done
}

missing_from_environment() {
  local name version folder
  folder=$(environment)
  specifications "$@" | while IFS='=' read -r name version; do
    compgen -G "$folder/conda-meta/$name-${version:-[0-9]}*.json" >/dev/null || echo "$name${version:+=$version}"
  done
}

can_become_root() {
  ((EUID == 0)) && return
  has sudo || return
  sudo -n true 2>/dev/null || { on_terminal && [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]]; }
}

agrees() {
  local answer
  on_terminal || return 0
  read -r -p "spanlab: $1 [Y/n] " answer && [[ ! $answer =~ ^[Nn] ]]
}

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  with_progress "apt-get $1" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 "$@"
}

# may_use_apt WHAT says what is missing, asks, and brings the package lists up to date.
may_use_apt() {
  say "this machine lacks: $1"
  if ! has apt-get || ! can_become_root; then
    say "installing that takes apt-get and root."
    return 1
  fi
  agrees "install that with apt-get?" || return 1
  say "installing with apt-get."
  [[ -n ${lists_are_fresh:-} ]] || apt_get update -qq || say "the package lists may be out of date."
  lists_are_fresh=yes
}

apt_has() { [[ -n $(apt-cache show "$1" 2>/dev/null) ]]; }

# Installs what apt has of these needs. Fails, having said why, if something is still missing.
install_with_apt() {
  local package missing known=() status=0
  mapfile -t missing < <(missing_from_system "$@")
  ((${#missing[@]} > 0)) || return 0
  may_use_apt "${missing[*]}" || return 1
  for package in "${missing[@]}"; do
    if apt_has "$package"; then known+=("$package"); else say "apt has no $package." && status=1; fi
  done
  ((${#known[@]} == 0)) || apt_get install -y -qq --no-install-recommends "${known[@]}" || return 1
  if [[ " ${known[*]} " == *" cmake "* ]] && ! is_installed cmake; then
    say "apt's CMake is older than $oldest_cmake."
    return 1
  fi
  return $status
}

# Sets `nvcc` and `host` to the system's compilers. Where no g++ fits the system's nvcc, apt may have one.
find_system_compilers() {
  local version
  find_pair && return
  if [[ -z $nvcc ]]; then
    say "there is no nvcc $oldest_cuda or later on PATH."
    return 1
  fi
  version=$(gcc_for_cuda "$(release_of "$nvcc")")
  may_use_apt "a g++ from $oldest_gcc to $version that works with $nvcc" || return 1
  until ((version < oldest_gcc)) || apt_has "g++-$version"; do version=$((version - 1)); done
  ((version >= oldest_gcc)) && apt_get install -y -qq --no-install-recommends "g++-$version" && find_pair
}

conda_program() {
  local name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  # `micromamba shell init` and `conda init` leave a shell function, and the program's path in these.
  for name in "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    [[ -x $name ]] && echo "$name" && return
  done
  return 1
}

install_with_conda() (
  folder=$(environment)
  if [[ -z $(missing_from_environment "$@") ]]; then return; fi
  [[ $folder != *[[:space:]]* ]] ||
    fail "packages cannot live in '$folder'. Set SPANLAB_ENV to a folder with no space in its path."
  conda=$(conda_program) ||
    fail "install micromamba (one file, no root: https://mamba.readthedocs.io), and run this command again."

  mkdir -p "$(dirname "$folder")"
  exec 8>"$folder.lock" # checkouts share the environment
  flock 8
  mapfile -t missing < <(missing_from_environment "$@")
  ((${#missing[@]} > 0)) || return 0
  verb=create
  if [[ -f $folder/conda-meta/history ]]; then verb=install; fi
  say "installing into a private environment, $folder: ${missing[*]}"
  if [[ $verb == create && $route != libraries ]]; then say "that is a download of about 400 MB, once."; fi
  # The solver would otherwise take libraries that need this machine's glibc.
  if [[ $route == portable ]]; then export CONDA_OVERRIDE_GLIBC=$portable_glibc; fi
  with_own_progress installing "$conda" "$verb" --yes --prefix "$folder" --override-channels --channel conda-forge \
    "${missing[@]}" || fail "$conda could not install them. Is the network up, and the disk not full?"
)

# Ends the program if the user has chosen the route that would be left.
leave_route_for() {
  [[ -z ${SPANLAB_ROUTE:-} ]] || fail "the route '$route' will not do here. Unset SPANLAB_ROUTE to take another."
  route=$1
}

# install_packages PREFERRED NEED...: installs what those needs lack, and sets `route`, `nvcc` and `host`.
install_packages() {
  route=${SPANLAB_ROUTE:-$1}
  shift
  [[ $route =~ ^(system|libraries|conda|portable)$ ]] ||
    fail "SPANLAB_ROUTE is '$route', but must be system, libraries, conda or portable."
  [[ ${SPANLAB_CUDA:-$oldest_cuda} =~ ^1[23]\.[0-9]+$ ]] ||
    fail "SPANLAB_CUDA is '$SPANLAB_CUDA', but must be a release of CUDA 12 or 13, such as 12.8."
  if [[ $route == system || $route == libraries ]]; then find_system_compilers || leave_route_for conda; fi
  if [[ $route == system ]]; then install_with_apt compilers "$@" || leave_route_for libraries; fi
  # Tasks are compiled with GoogleTest, and only an environment's own compiler finds the environment's.
  if [[ $route == libraries && " $* " =~ \ (gtest|tests)\  ]]; then leave_route_for conda; fi

  if [[ $route == conda || $route == portable ]]; then
    cuda=$(cuda_for_environment "$(environment)") nvcc=$(environment)/bin/nvcc host=$(environment)/bin/g++
    install_with_conda compilers "$@" || exit
    pair_works "$nvcc" "$host" || fail "the compilers in $(environment) do not work. Delete it to start afresh."$'\n'"$pair_errors"
  elif [[ $route == libraries ]]; then
    install_with_conda "$@" || exit
  fi
  grant_wishes "${@/%/?}"
}

# Neither fails nor leaves the route.
grant_wishes() {
  local install=install_with_conda
  if [[ $route == system ]]; then install=install_with_apt; fi
  "$install" "$@" || say "going on without them. docs/setup.md says what each is for."
}

# Puts the route's tools first. Nothing else of an activation is wanted: it would tune the compiler for 2004.
enter_route() {
  local folder
  export CXX=$host
  [[ $route != system ]] || return 0
  folder=$(environment)
  export PATH=$folder/bin:$PATH CMAKE_PREFIX_PATH=$folder
  # The environment's libraries need its libstdc++, which may be newer than the compiler's.
  export LDFLAGS="-L$folder/lib -Wl,-rpath,$folder/lib"
  if [[ $route != libraries ]]; then export CUDAToolkit_ROOT=$folder; fi
}
