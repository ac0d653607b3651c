# shellcheck shell=bash
# Shows that a long step is moving, also where there is no terminal, as in a notebook.

seconds_between_reports=15

# report_progress WHAT LOG copies its input to LOG. It speaks at each tenth of Ninja's steps, and after a silence.
report_progress() {
  local line status start=$SECONDS spoke=$SECONDS tenth=0 shown=0 steps=''
  while true; do
    status=0
    IFS= read -r -t $seconds_between_reports line || status=$?
    if ((status == 0)); then printf '%s\n' "$line"; else printf '%s' "$line"; fi
    ((status == 0 || status > 128)) || return 0 # a status above 128 is a time-out
    if [[ $line =~ ^\[([0-9]+)/([1-9][0-9]*)\] ]]; then
      steps="step ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]}, " tenth=$((10 * BASH_REMATCH[1] / BASH_REMATCH[2]))
    fi
    if ((tenth > shown || SECONDS - spoke >= seconds_between_reports)); then
      say "$1: $steps$((SECONDS - start)) s so far"
      spoke=$SECONDS shown=$tenth
    fi
  done >"$2"
}

# with_progress WHAT COMMAND... runs the command with its output in `log`, which is shown only if the command fails.
with_progress() {
  local file=${log:-$(mktemp)} status=0
  (set -o pipefail && "${@:2}" </dev/null 2>&1 | report_progress "$1" "$file") || status=$?
  ((status == 0)) || cat "$file" >&2
  [[ -n ${log:-} ]] || rm "$file"
  return $status
}

# Like with_progress, for a program that draws its own progress on a terminal.
with_own_progress() {
  if [[ -t 2 ]]; then "${@:2}" </dev/null; else with_progress "$@"; fi
}
