#!/usr/bin/env bash
# A prebuilt handout of a tiny course, as a student meets it in a notebook, and as Gradescope does.
set -euo pipefail

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
# shellcheck source=scripts/tests/support.sh
source "$source_root/scripts/tests/support.sh"
released=$source_root/scripts/tests/released
right=$released/class/right/tiny

# Whatever would install or build something fails here.
set_up() {
  local tool
  export SPANLAB_CACHE=$scratch/cache IPYTHONDIR=$scratch/ipython JUPYTER_RUNTIME_DIR=$scratch/jupyter
  unset SPANLAB_PRESET SPANLAB_ROUTE
  cmake=$(type -P cmake)
  mkdir "$scratch/bin"
  for tool in cmake ninja apt-get micromamba; do ln -s /bin/false "$scratch/bin/$tool"; done
  export PATH=$scratch/bin:$PATH
}

hand_out() { exits 0 "$build/bin/spanlab" handout --prebuilt --starter-code --course "$released/course" "$@"; }

# run_notebook FILE runs every cell, and sets `printed`.
run_notebook() {
  exits 0 jupyter-nbconvert --to notebook --execute --inplace "$1"
  printed=$(jq -j '.cells[].outputs[]? | .text[]?' "$1")
}

test_a_notebook_alone_fetches_the_handout_and_goes_from_set_up_to_the_zip() {
  command -v jupyter-nbconvert >/dev/null || skip "it needs nbconvert"
  hand_out --out "$scratch/tiny course" --url "$scratch/tiny course.tar.gz"
  expect "$said" "built for Linux on $(uname -m).* glibc 2\.[0-9]+ or later and g\+\+ [0-9]+ or later"
  [[ -z $(find "$scratch/tiny course" -name solutions -o -name tests -o -type l) ]] || fail "it holds what it should not"
  tar -C "$scratch" --mode=a-x,a+X -czf "$scratch/tiny course.tar.gz" "tiny course" # as a zip would lose the modes

  # The student solves the first task and the question, and makes a mistake in the second line of the other's cell.
  jq --rawfile first "$right/first.cuh" --rawfile answers "$right/answers.toml" '
    def fill(name; text): if .source | startswith("%%task " + name) then .source = "%%task \(name)\n\(text)" else . end;
    .cells[] |= (fill("first.cuh"; $first) | fill("answers.toml"; $answers) | fill("second.cuh"; "typo;"))' \
    "$scratch/tiny course/assignments/tiny/tiny.ipynb" >tiny.ipynb
  run_notebook tiny.ipynb
  expect "$printed" 'tiny/first +passed.*second.cuh:2 .*tiny/launches +right.*Hand in .*/tiny.zip'
  expect_json tiny.ipynb '[.cells[].outputs[]? | .data["text/html"][]?] | add | test("<iframe.*tiny/first"; "m")'

  cd "handout/tiny course"
  expect "$(ls build)" '^notebook.prebuilt$'
  cmp replaced/tiny/first.cuh.1 "$released/course/assignments/tiny/first.cuh"
  expect "$("$cmake" -E tar tf tiny.zip)" 'first.cuh'
  # Only glibc comes from the system.
  expect "$(ldd build/prebuilt/libexec/spanlab/spanlab-class | grep -E ' => /(usr/)?lib' |
    grep -vE '^\s*lib(c|m|dl|rt|pthread|resolv)\.')" '^$'
}

test_a_notebook_calibrates_first_on_a_card_that_has_no_profile() {
  command -v jupyter-nbconvert >/dev/null || skip "it needs nbconvert"
  hand_out --out handout
  # The mock card could run no microbenchmark, so this nvcc saves the time of compiling them.
  printf '#!/bin/sh\ncase "$*" in *sm_75*) echo "error: not now" && exit 1 ;; esac\nexec "%s" "$@"\n' "$(type -P nvcc)" \
    >"$scratch/bin/nvcc"
  chmod +x "$scratch/bin/nvcc"
  export LD_LIBRARY_PATH=$build/common/timing/mock MOCK_DRIVER="0 13000 75"
  local notebook=handout/assignments/tiny/set_up.ipynb
  jq '.cells |= [first(.[] | select(.cell_type == "code"))]' handout/assignments/tiny/tiny.ipynb >$notebook
  run_notebook $notebook
  expect "$printed" 'Measuring the Mock GPU.*could not be measured'

  cd handout
  sed 's/^gpu = .*/gpu = "Mock GPU"/' common/profiles/h100.toml >mock-gpu.toml
  exits 0 ./spanlab calibrate --if-missing
  expect "$said" '^$'
}

test_gradescope_needs_no_build() {
  hand_out --gradescope --sandbox none --out upload
  mkdir -p autograder/{source,submission}
  cp "$right"/* autograder/submission
  (cd autograder/source && "$cmake" -E tar xf "$desk/upload/autograder.zip")
  exits 0 bash autograder/source/setup.sh
  (cd autograder && bash source/run_autograder)
  expect_json autograder/results/results.json '.score == 4.5'
}

run_test "$@"
