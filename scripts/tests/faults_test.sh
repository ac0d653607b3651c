#!/usr/bin/env bash
# Each fault of a machine strikes `check`, `grade` and Gradescope while they grade a right submission. Each command must
# end with the right grade, or with none, status 3 and a remedy. It must then give the right grade on a healthy machine.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/tests/support.sh
source "$tests/support.sh"

set_up() {
  cp -r "$tests/released/course" .
  mkdir tmp
  printf 'id,name\nright,Student One\n' >roster.csv
  export SPANLAB_CACHE=$scratch/cache TMPDIR=$desk/tmp CUDA_VISIBLE_DEVICES=''
  sandbox=none
  if "$build/autograder/testing/kernel_offers" landlock; then sandbox=landlock; fi
  hand_in ''
}

# hand_in STATEMENT: the submission runs the statement before its launch.
hand_in() {
  mkdir -p class/right/tiny root/submission
  { echo '#include <signal.h>' && echo '#include <unistd.h>' && sed "s|^  store<<<|  $1\n&|" \
    "$tests/released/class/right/tiny/first.cuh"; } | tee root/submission/first.cuh >class/right/tiny/first.cuh
}

# attempt COMMAND [FAULT...]: runs it by way of the words of the fault, and sets `status`, `said` and `score`.
attempt() {
  local words=(--course course --sandbox "$sandbox") program=$build/bin/spanlab
  case $1 in
    check) words+=(tiny/first --from class/right --profile none --json) ;;
    grade) words+=(class tiny/first --roster roster.csv --out out --profile none) ;;
    gradescope) words+=(--root root) program=$build/libexec/spanlab/spanlab-class ;;
  esac
  status=0
  "${@:2}" "$program" "$1" "${words[@]}" >printed 2>errors || status=$?
  said=$(cat printed errors)
  case $1 in
    check) score=$(jq '.tasks[0].score // empty' printed) ;;
    grade) score=$(sed -n 's/^right,.*,\([0-9.]*\)$/\1/p' out/grades.csv 2>/dev/null || true) ;;
    gradescope) score=$(jq '.tests[0].score // empty' root/results/results.json 2>/dev/null || true) ;;
  esac
}

expect_score() { [[ $score == "$1" && $status != 3 ]] || fail "score '$score' and status $status, not $1:" "$said"; }

# survives FAULT...: the fault strikes once, and the retry makes up for it.
survives() {
  local command
  for command in check grade gradescope; do
    rm -rf out root/results "$SPANLAB_CACHE"/entries-1/*.note
    attempt $command "$@"
    expect_score 3
  done
}

# gives_no_grade REMEDY FAULT...
gives_no_grade() {
  local command
  for command in check grade gradescope; do
    attempt $command "${@:2}"
    [[ $status == 3 && -z $score && ! -e out/upload.csv && $said != *Upload* ]] ||
      fail "$command gave score '$score' and status $status:" "$said"
    expect "$said" "$1"
  done
  attempt grade
  expect_score 3
  [[ -e out/upload.csv ]] || fail "a healthy run wrote nothing to upload"
}

# strike SIGNAL PATTERN TIMES COMMAND...: signals that many of the command's own processes whose command line matches.
strike() {
  local struck=0 victim status=0
  setsid "${@:4}" &
  local session=$!
  while ((struck < $3)) && kill -0 $session 2>/dev/null; do
    if victim=$(pgrep --oldest --session $session --full "$2") && kill "-$1" "$victim" 2>/dev/null; then
      struck=$((struck + 1))
      if [[ $1 == STOP && -n ${continue_after:-} ]]; then sleep "$continue_after" && kill -CONT "$victim"; fi
    fi
    sleep 0.05
  done
  wait $session || status=$?
  ((struck > 0)) || { echo "nothing matched $2" >&2 && return 99; }
  return $status
}

# on_small_disk SIZE COMMAND...
on_small_disk() {
  mkdir -p small
  # shellcheck disable=SC2016 # the inner shell expands these
  SPANLAB_CACHE=small "${own_mounts[@]}" sh -c 'mount -t tmpfs -o "size=$1" none small && shift && "$@"' sh "$@"
}

readonly task_compiler='^[^ ]*cicc .*spanlab_entry' task_process='^[^ ]*entries-1/[0-9a-f]*/program'

test_a_full_disk() {
  require_own_mounts
  ((EUID == 0)) || sandbox=none # the namespace has no second user for the sandbox to change to
  gives_no_grade 'Free some space' on_small_disk 1m
}

test_a_limit_on_memory() { gives_no_grade 'ulimit -[av]' prlimit --as=200000000; }

test_a_limit_on_files() { gives_no_grade 'ulimit -f' prlimit --fsize=1000000; }

test_a_compiler_that_nvcc_rejects() {
  sandbox=none # the script lies where a sandbox cannot see it
  # shellcheck disable=SC2016 # the script expands these
  printf '#!/bin/sh\ncase "$*" in *__CUDACC__*) set -- -U__GNUC__ -D__GNUC__=99 "$@";; esac\nexec g++ "$@"\n' >"$scratch/g++"
  chmod +x "$scratch/g++"
  gives_no_grade CUDAHOSTCXX env "CUDAHOSTCXX=$scratch/g++"
}

test_a_compiler_that_is_killed() { survives strike KILL "$task_compiler" 1; }

test_a_compiler_that_is_always_terminated() { gives_no_grade 'from outside' strike TERM "$task_compiler" 99; }

test_a_compiler_that_stalls() { continue_after=6 survives strike STOP "$task_compiler" 1; }

test_a_child_that_is_terminated() {
  hand_in 'usleep(400000);'
  survives strike TERM "$task_process" 1
}

test_a_child_that_is_always_killed() {
  hand_in 'usleep(400000);'
  gives_no_grade 'from outside' strike KILL "$task_process" 99
}

test_a_child_that_is_stopped_for_good() {
  hand_in 'usleep(400000);'
  attempt check strike STOP "$task_process" 1
  expect_score 3
}

test_an_emulator_or_a_worker_that_is_killed() {
  hand_in 'usleep(400000);'
  attempt check strike KILL '^[^ ]*/spanlab-emulator' 1
  expect_score 3
  attempt grade strike KILL grade-worker 1
  expect_score 3
}

test_a_damaged_cache() {
  attempt check
  survives sh -c "find '$SPANLAB_CACHE/entries-1' -type f ! -name .hash -exec truncate --size=100 {} + && \"\$@\"" sh
}

test_a_killed_run_leaves_nothing_behind_the_next() {
  "$build/bin/spanlab" check tiny/first --course course --from class/right &
  local grader=$!
  until compgen -G "$SPANLAB_CACHE/scratch/*/*" >/dev/null; do sleep 0.05; done
  kill -KILL $grader
  wait $grader || true
  attempt check
  attempt check # the killed run's compilers may have outlived it for a moment
  expect_score 3
  [[ -z $(find tmp "$SPANLAB_CACHE/scratch" -mindepth 1) ]] || fail "left behind:" "$(find tmp "$SPANLAB_CACHE/scratch")"
}

test_a_submission_cannot_pass_its_own_fault_off_as_the_machines() {
  hand_in 'raise(SIGKILL);'
  sandbox=none attempt check
  expect_score 0
  hand_in '\n#error No space left on device. Killed signal terminated program cc1plus'
  attempt check
  expect_score 0
  [[ $sandbox != none ]] || return 0
  hand_in 'syscall(SYS_kill, getpid(), SIGKILL);'
  sed -i '1i #include <sys/syscall.h>' class/right/tiny/first.cuh
  attempt check
  expect_score 0
}

test_a_tool_that_fails_says_so() {
  mkdir bin && ln -s /bin/false bin/gnuplot
  exits 0 env "PATH=$desk/bin:$PATH" "$build/bin/spanlab" report "$tests/released/outputs/bench.json" --out report.html
  expect "$said" 'no plots, since gnuplot exited with status 1'
  hand_in 'if (in[0] == 0) return;'
  attempt check env ADDR2LINE=/bin/false
  expect "$said" 'addr2line exited with status 1'
}

run_test "$@"
