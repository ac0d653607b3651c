#!/usr/bin/env bash
# What the first release printed is still printed, and what it stored still opens.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/tests/support.sh
source "$tests/support.sh"

set_up() {
  cp -r "$tests/released/." .
  export SPANLAB_CACHE=$scratch/cache CUDA_VISIBLE_DEVICES=''
  spanlab=$build/bin/spanlab
}

# expect_as_released NAME FILE: each value of outputs/NAME.json is in the file. A release may add fields, and these may
# differ: what names the machine or the kit, Gradescope's fresh seed, and what another compiler would count differently.
# So may the terminal's text in Gradescope's `output`, the lines and the command that a broken contract has gained since,
# and whatever the cost model estimates or predicts.
expect_as_released() {
  local differences
  differences=$(jq -r --slurpfile new "$2" --arg name "$1" --argjson same_compiler "$(nvcc --version | grep -c 'V13\.0\.88')" '
    def free: ["kit_version", "compiler", "sandbox", "sandboxes", "replay", "execution_time", "extra_data"] +
      ["predicted_us", "prediction", "no_prediction", "comparisons", "path_steps", "longest_steps"] +
      if $name | startswith("gradescope") then ["output"] else [] end +
      if $same_compiler == 1 then [] else ["costs", "by_line", "timings", "kernels", "total"] end;
    def plain: if type == "string" then gsub("--seed [0-9]+"; "--seed S") elif type == "array" then length else . end;
    def of_kind($kind): objects | select(.kind == $kind);
    (.. | of_kind("contract")) |= del(.locations, .command) |
    . as $old | paths(type != "object") | select(. - free == .) | . as $path |
    ($old | getpath($path) | plain) as $was | ($new[0] | try getpath($path) | plain) as $is |
    select($was != $is) | "\($path | join(".")) was \($was), and is \($is)"' "outputs/$1.json")
  [[ -s $2 && -z $differences ]] || fail "$2 differs from the release's $1:" "$differences"
}

# prints NAME STATUS ARGUMENT...
prints() {
  local status=0
  "$spanlab" "${@:3}" >"$1.json" || status=$?
  ((status == $2)) || fail "status $status, not $2, from ${*:3}"
  expect_as_released "$1" "$1.json"
}

test_check_bench_and_run_print_the_same() {
  local options=(--course course --seed 7 --profile profile.toml --json)
  prints check_right 0 check --from class/right "${options[@]}"
  prints check_wrong 1 check --from class/wrong "${options[@]}"
  prints bench 0 bench --from class/right "${options[@]}"
  prints run 1 run kernel.cu --json
}

test_a_stored_class_opens_and_gets_the_same_grades() {
  cp -r graded released
  # The seed is the store's own. Another build of the kit grades again, so none of the results is reused.
  prints grade 0 grade class tiny --course course --roster roster.csv --policy policy.toml --profile profile.toml \
    --sandbox none --out graded --json
  expect_as_released student graded/results/wrong.json
  diff released/grades.csv graded/grades.csv
  diff released/upload.csv graded/upload.csv
  diff -r released/sources graded/sources
}

test_gradescope_gets_the_same() {
  mkdir root && cp -r class/wrong root/submission
  "$build/libexec/spanlab/spanlab-class" gradescope --course course --root root --sandbox none
  expect_as_released gradescope root/results/results.json
}

test_stored_results_and_handouts_open() {
  local file
  for file in outputs/{check_right,check_wrong,bench,student}.json graded/spanlab-store/units/*.json \
    course/assignments/tiny/recorded/h100.json; do
    exits 0 "$spanlab" report "$file" --out report.html
  done
  exits 0 "$spanlab" report outputs/bench.json --out report.html --csv bench.csv
  diff outputs/bench.csv bench.csv
  # A handout is replaced only because its list of files is understood.
  exits 0 "$spanlab" handout --course course --out handout --starter-code
  [[ -e handout/spanlab ]] || fail "the earlier handout was not replaced"
}

run_test "$@"
