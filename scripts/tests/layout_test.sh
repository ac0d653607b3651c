#!/usr/bin/env bash
# Holds the autograder to the table of its folders in docs/architecture.md.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/tests/support.sh
source "$root/scripts/tests/support.sh"

# A folder may use those that its row names, and whatever they may use. A row names only folders above it.
set_up() {
  declare -gA may_use depth
  local folder names name
  # shellcheck disable=SC2016 # the backticks are Markdown's
  while read -r folder names; do
    may_use[$folder]=" $folder " depth[$folder]=1
    for name in ${names//,/}; do
      [[ $name != nothing ]] || continue
      [[ -v may_use[$name] ]] || fail "$folder uses $name, which is not above it in the table"
      may_use[$folder]+=${may_use[$name]}
      ((depth[$name] < depth[$folder])) || depth[$folder]=$((${depth[$name]} + 1))
    done
  done < <(sed -n 's/^| `\([a-z]*\)\/` | .* | \([a-z, ]*\) |$/\1 \2/p' "$root/docs/architecture.md")
  cd "$root/autograder"
}

test_includes_follow_the_table() {
  local folder file used
  for folder in */; do
    folder=${folder%/}
    [[ $folder != testing ]] || continue
    [[ -v may_use[$folder] ]] || fail "the table lacks $folder/"
    while IFS=: read -r file used; do
      used=${used#*\"}
      [[ ! -d $used || ${may_use[$folder]} == *" $used "* ]] || fail "$file may not use $used/"
    done < <(grep -rEo --exclude-dir=tests '^#include "[a-z]+' "$folder")
  done
}

test_folders_stand_at_most_six_deep() {
  local folder
  ((${#depth[@]} > 0)) || fail "the table was not found"
  for folder in "${!depth[@]}"; do
    ((${depth[$folder]} <= 6)) || fail "$folder/ stands ${depth[$folder]} deep"
  done
}

test_only_scoring_gives_a_task_its_points() {
  local writers
  writers=$(grep -rlE --exclude-dir=tests --exclude-dir=testing 'points\.(correct|contract|speed) [-+*]?= |\.max_points = ' .)
  expect "$(sort <<<"$writers" | xargs)" '^./result/json.cpp ./scoring/score.cpp$' # the first reads them back
}

run_test "$@"
