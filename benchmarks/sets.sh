# shellcheck shell=bash
# The sets of solutions that the cost model is held to. docs/cost_model.md describes them.

# task_of FILE prints the ID of the task that a solution is for.
task_of() {
  local id
  id=$(sed -n 's|^// task: ||p' "$1")
  echo "${id:-$(cut -d/ -f2 <<<"$1")/$(basename "$1" .cuh)}"
}

# files_of SET prints the set's files. Only `variants` has several for one task.
files_of() {
  local file files
  case $1 in
    references) files=(solutions/*/*.cuh) ;;
    variants | plain | seen | unseen) files=(solutions/*/"$1"/*.cuh) ;;
    *) echo "there is no set $1: name references, variants, plain, seen or unseen" >&2 && return 2 ;;
  esac
  for file in "${files[@]}"; do
    if [[ -f assignments/$(task_of "$file").cuh ]]; then echo "$file"; fi
  done
}
