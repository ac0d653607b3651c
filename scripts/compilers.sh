# shellcheck shell=bash
# Finds an nvcc and a host compiler that work together, and picks their versions for a private environment.

oldest_cuda=12.0
oldest_gcc=11
# The releases that a private environment may get, newest first.
cuda_releases=(13.0 12.8 12.6 12.4 12.0)

# at_least VERSION OLDEST compares the first two numbers of each.
at_least() {
  local major minor oldest_major oldest_minor _
  [[ $1 =~ ^[0-9]+(\.[0-9]+|$) ]] || return 1
  IFS=. read -r major minor _ <<<"${BASH_REMATCH[0]}"
  IFS=. read -r oldest_major oldest_minor _ <<<"$2"
  ((major > oldest_major || (major == oldest_major && ${minor:-0} >= ${oldest_minor:-0})))
}

release_of() { [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+\.[0-9]+) ]] && echo "${BASH_REMATCH[1]}"; }

major_version_of() { [[ $("$1" -dumpversion 2>/dev/null) =~ ^[0-9]+ ]] && echo "${BASH_REMATCH[0]}"; }

# Prints the version of g++ to install for a release of CUDA. Each release refuses compilers that are newer than it.
gcc_for_cuda() {
  if at_least "$1" 12.8; then echo 14; elif at_least "$1" 12.4; then echo 13; else echo 12; fi
}

# pair_works NVCC HOST compiles a kernel. It leaves what nvcc said in `pair_errors`.
pair_works() {
  local folder status=0
  folder=$(mktemp -d) || fail "cannot make a temporary folder. Set TMPDIR to one that you may write to."
  printf '#include <utility>\n__global__ void kernel(int* out) { *out = std::move(1); }\n' >"$folder/probe.cu"
  pair_errors=$(cd "$folder" && TMPDIR=. "$1" -ccbin "$2" -std=c++20 -arch=sm_90 -ptx probe.cu 2>&1) || status=1
  rm -rf "$folder"
  return $status
}

# Prints the path of every program that has one of these names, once.
programs_named() {
  local name path seen=$'\n'
  for name in "$@"; do
    while IFS= read -r path; do
      [[ $path == /* ]] || path=$PWD/$path
      [[ $seen == *$'\n'"$(readlink -f "$path")"$'\n'* ]] || echo "$path"
      seen+=$(readlink -f "$path")$'\n'
    done < <(type -aP "$name" || true)
  done
}

# Sets `nvcc` and `host` to the first pair that works. If none does, `nvcc` is the first that is recent enough, or empty.
find_pair() {
  local candidates hosts refused='' first_nvcc=''
  mapfile -t candidates < <(programs_named "${CUDACXX:-}" nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")
  mapfile -t hosts < <(programs_named "${CUDAHOSTCXX:-}" "${CXX:-}" g++ g++-{16..11})
  for nvcc in "${candidates[@]}"; do
    at_least "$(release_of "$nvcc")" $oldest_cuda || continue
    first_nvcc=${first_nvcc:-$nvcc}
    for host in "${hosts[@]}"; do
      at_least "$(major_version_of "$host")" $oldest_gcc || continue
      if pair_works "$nvcc" "$host"; then
        [[ -z $refused ]] || say "using $nvcc with $host."
        return 0
      fi
      refused=yes
      [[ $pair_errors =~ (error|fatal)[^$'\n']{0,90} ]] || true
      say "nvcc $(release_of "$nvcc") does not work with $host: ${BASH_REMATCH[0]:-it failed}"
    done
  done
  nvcc=$first_nvcc host=''
  return 1
}

# cuda_for_environment FOLDER prints the release that the environment should hold: SPANLAB_CUDA, or the one that it has
# if the driver can run that, or the newest that the driver can run.
cuda_for_environment() {
  local release supported=${cuda_releases[0]} installed=''
  if [[ -n ${SPANLAB_CUDA:-} ]]; then echo "$SPANLAB_CUDA" && return; fi
  if [[ $(nvidia-smi 2>/dev/null) =~ CUDA[A-Z\ ]*Version\ *:\ *([0-9]+\.[0-9]+) ]]; then
    supported=${BASH_REMATCH[1]}
  fi
  if [[ $(compgen -G "$1/conda-meta/cuda-version-*.json") =~ cuda-version-([0-9]+\.[0-9]+)[^/]*$ ]]; then
    installed=${BASH_REMATCH[1]}
  fi
  for release in $installed "${cuda_releases[@]}"; do
    if at_least "$supported" "$release"; then echo "$release" && return; fi
  done
  say "the driver supports only CUDA $supported, so tasks will be graded but not timed until it is updated."
  echo "${installed:-${cuda_releases[0]}}"
}
