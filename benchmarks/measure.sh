# shellcheck shell=bash
# What the benchmarks share. They need GNU time. SPANLAB names another program to measure than ./spanlab.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
spanlab=${SPANLAB:-./spanlab}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# measure COMMAND... sets `wall` and `cpu` to its seconds, and `peak` to the MiB of its largest process.
measure() {
  if ! /usr/bin/time -o "$scratch/time" -f '%e %U %S %M' "$@" >"$scratch/output" 2>&1; then
    cat "$scratch/output" >&2
    echo "failed: $*" >&2
    exit 1
  fi
  # shellcheck disable=SC2034
  read -r wall cpu peak < <(awk '{print $1, $2 + $3, int($4 / 1024)}' "$scratch/time")
}

median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# calculate FORMAT EXPRESSION
calculate() { awk "BEGIN { printf \"$1\", $2 }"; }

describe_machine() {
  echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores; $("$spanlab" --version)"
}

# write_lone_task TASK FILE prepares a task of `scan` for measure_lone_task. A template compiles to nothing until it is
# used, so nvcc is given the task for one type and operator.
write_lone_task() {
  cat >"$scratch/alone.cu" <<END
#include "$2"
struct Add { __host__ __device__ unsigned operator()(unsigned a, unsigned b) const { return a + b; } };
void use(unsigned* data, std::size_t n, spanlab::Workspace& workspace) { scan::$1(data, data, n, Add{}, 0U, workspace); }
END
}

measure_lone_task() { measure nvcc -std=c++20 -arch=sm_90 -I common/include -c "$scratch/alone.cu" -o "$scratch/alone.o"; }
