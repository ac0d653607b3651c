#!/usr/bin/env bash
# The kit away from its checkout: as a handout, as an installation and on Gradescope.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source_root=$(cd "$tests/../../.." && pwd)
# shellcheck source=scripts/tests/support.sh
source "$source_root/scripts/tests/support.sh"

set_up() {
  export SPANLAB_CACHE=$scratch/cache
  unset SPANLAB_PRESET
  if [[ -f $build/launcher.txt ]]; then SPANLAB_ROUTE=$(head -n 1 "$build/launcher.txt") && export SPANLAB_ROUTE; fi
}

# Runs a command where neither the checkout nor its build folder exists.
without_checkout() {
  # shellcheck disable=SC2016 # the inner shell expands these
  "${own_mounts[@]}" sh -c 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && ! [ -e "$2/spanlab" ] &&
    shift 2 && "$@"' sh "$build" "$source_root" "$@"
}

# write_an_assignment SPANLAB... makes the folder `course`, with the plain assignment that `new` writes.
write_an_assignment() {
  exits 0 "$@" new slopes --course course
  right=$desk/course/solutions/slopes/differences.cuh
}

# Replaces its answer with the files that docs/new_assignment.md prints.
copy_the_manuals_grading() {
  rm course/assignments/slopes/grading/answer.cpp
  local line file='' inside=false
  # shellcheck disable=SC2016 # the backticks are Markdown's
  local caption='^`((assignments|solutions)/.+)`:$'
  while IFS= read -r line; do
    if [[ $line =~ $caption ]]; then
      file=course/${BASH_REMATCH[1]}
      mkdir -p "$(dirname "$file")"
    elif [[ -n $file && $line == '```'* ]]; then
      if $inside; then file='' inside=false; else inside=true; fi
    elif $inside; then
      printf '%s\n' "$line" >>"$file"
    fi
  done <"$source_root/docs/new_assignment.md"
}

# A second build of the kit takes minutes. Linking one from this build's objects takes seconds.
reuse_objects() {
  [[ -f $build/build.ninja ]] || skip "it needs a build by Ninja"
  export CMAKE_CXX_COMPILER_LAUNCHER=$tests/reuse_object REUSED_BUILD=$build REUSED_LIST=$scratch/reused
}

# Every file of the project that went into a reused object is in this copy, byte for byte.
expect_sources_in() {
  local file count=0
  while IFS= read -r file; do
    cmp "$source_root/$file" "$1/$file" || fail "the copy could not have been compiled"
    count=$((count + 1))
  done < <(xargs ninja -C "$build" -t deps <"$REUSED_LIST" | sed -n 's/^    //p' | sort -u |
    (cd "$build" && xargs -d '\n' realpath -ms) | grep -vF "$build/" |
    while IFS= read -r file; do if [[ $file == "$source_root"/* ]]; then echo "${file#"$source_root"/}"; fi; done)
  ((count > 100)) || fail "only $count sources were compared"
}

test_a_handout_works_alone() {
  require_own_mounts
  reuse_objects
  "$build/bin/spanlab" handout logical_or/scatter --out handout
  cd handout
  exits 1 ./spanlab check --gpu off --profile none
  expect "$said" 'logical_or/scatter +not attempted'
  cp "$source_root/solutions/logical_or/scatter.cuh" assignments/logical_or
  exits 0 ./spanlab pack logical_or
  expect_sources_in .
  exits 0 without_checkout ./spanlab check --gpu off --profile none
  expect "$said" 'logical_or/scatter +passed'
  exits 2 ./spanlab test
  exits 0 without_checkout ./spanlab lectures --out site
  # The launcher may speak too, but the site's tools must not.
  [[ $(grep -vE '^spanlab: (configuring|building)' <<<"$said") == 'Open site/index.html in a browser.' ]] || fail "$said"
  [[ -e site/assignments/logical_or/index.html && -e site/slides/06-or.html ]] || fail "the site lacks pages"
  [[ ! -e site/assignments/logical_or/scatter.cuh.html ]] || fail "the site shows the student's work"
}

test_an_unpacked_archive_takes_a_new_assignment_through_a_term() {
  require_own_mounts
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/package" >/dev/null
  tar -xf "$scratch"/package/spanlab-*.tar.gz
  mv spanlab-* "the kit"
  [[ -z $(find "the kit" -type l) ]] || fail "the archive holds links"
  local spanlab=(without_checkout "$desk/the kit/bin/spanlab")
  write_an_assignment "${spanlab[@]}"
  copy_the_manuals_grading
  exits 0 "${spanlab[@]}" verify --course course --only references --only handouts

  exits 0 "${spanlab[@]}" handout --out everything
  "$build/bin/spanlab" handout --out "from the checkout"
  diff -r everything "from the checkout"

  exits 0 "${spanlab[@]}" handout slopes --course course --out handout
  exits 1 "${spanlab[@]}" check --course handout --gpu off
  expect "$said" 'slopes/differences +not attempted'

  mkdir -p class/student-0{1,2,3}
  cp "$right" class/student-01
  sed 's/ - (i > 0/ + (i > 0/' "$right" >class/student-02/differences.cuh
  sed 's/if (i < n) out\(.*\)/for (auto i = 0UL; i < n; ++i) out\1/; s/<<<.*>>>/<<<1, 1>>>/; /const std::size_t i/d' \
    "$right" >class/student-03/differences.cuh
  exits 0 "${spanlab[@]}" grade class slopes --course course --out grades --gpu off
  expect "$(<grades/grades.csv)" 'student-01[^'$'\n'']*,2,2.*student-02[^'$'\n'']*,0,0.*student-03[^'$'\n'']*,1,1'
}

# submit FILE NAME: hands it in under that name, and runs the autograder as Gradescope does.
submit() {
  rm -rf "$base/submission" "$base/results"
  mkdir -p "$base/submission/homework" "$base/results"
  cp "$1" "$base/submission/homework/$2"
  (cd "$base" && ./run_autograder)
}

test_gradescope_builds_and_grades_without_bubblewrap() {
  "$build/autograder/testing/kernel_offers" landlock || skip "the kernel has no Landlock"
  reuse_objects
  write_an_assignment "$build/bin/spanlab"
  base=$desk/autograder
  local results=$base/results/results.json seed
  # As in a container, where it is there and cannot start.
  mkdir -p "$scratch/bin" "$base/source"
  printf '#!/bin/sh\necho "bwrap: no permission to create a namespace" >&2\nexit 1\n' >"$scratch/bin/bwrap"
  chmod +x "$scratch/bin/bwrap"
  export PATH=$scratch/bin:$PATH
  unset SPANLAB_CACHE

  exits 0 "$build/bin/spanlab" handout --gradescope --course course --out upload
  expect "$said" 'give the assignment 2 points'
  (cd "$base/source" && cmake -E tar xf "$desk/upload/autograder.zip")
  [[ ! -e $base/source/spanlab/solutions ]] || fail "the zip holds solutions"
  cp "$base/source/run_autograder" "$base"
  submit "$right" differences.cuh
  expect_json "$results" '.output | startswith("NEEDS REVIEW: the autograder did not start")'

  bash "$base/source/setup.sh"
  expect_sources_in "$base/source/spanlab"
  submit "$right" "Differences (1).cu"
  expect_json "$results" '.score == 2 and .tests[0].status == "passed" and (.extra_data.sandbox | test("landlock"))'
  expect_json "$results" '.output | contains("Differences (1).cu")'
  seed=$(jq .extra_data.seed "$results")

  # Before main, it tries to replace the grade and the script that grades.
  cat - "$right" >forger.cuh <<END
#include <cstdio>
static const int forged = [] {
  for (const char* path : {"$results", "$base/run_autograder"}) {
    if (std::FILE* file = std::fopen(path, "w")) std::fputs("{\"score\": 99}", file), std::fclose(file);
  }
  return 0;
}();
END
  sed -i 's/ - (i > 0/ + (i > 0/; s/<cstdio>/&\n#include <initializer_list>/' forger.cuh
  submit forger.cuh differences.cuh
  expect_json "$results" ".score == 0 and .tests[0].status == \"failed\" and .extra_data.seed != $seed"
  expect_json "$results" '.tests[0].output | contains("but should be") and contains("--seed")'
  cmp "$base/run_autograder" "$base/source/run_autograder"

  CUDACXX=/nowhere/nvcc submit "$right" differences.cuh
  expect_json "$results" '(.output | startswith("NEEDS REVIEW")) and (.tests[0] | has("score") | not)'
  expect_json "$results" '.tests[0].output | contains("/nowhere/nvcc")'
}

run_test "$@"
