#!/usr/bin/env bash
# Drives `spanlab debug --dap` with the client that VS Code's own adapters are tested with.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/tests/support.sh
source "$here/../../../scripts/tests/support.sh"

set_up() {
  export SPANLAB=$build/bin/spanlab SPANLAB_CACHE=${SPANLAB_CACHE:-$build/test-cache}
}

with_client() {
  command -v node >/dev/null || skip "there is no node"
  [[ -d $here/node_modules/@vscode/debugadapter-testsupport ]] ||
    skip "run \`npm install --no-package-lock --prefix $here\`"
  node "$here/$1"
}

test_a_task() { with_client task_test.js; }

test_a_program() { with_client program_test.js; }

test_other_input_is_refused() {
  exits 2 "$SPANLAB" debug </dev/null
  expect "$said" '--dap is required'
  exits 2 "$SPANLAB" debug --dap <<<'break 12'
  expect "$said" 'talks to an editor'
  exits 2 "$SPANLAB" debug --dap <<<$'Content-Length: 99999999999\r\n\r\n'
  expect "$said" 'Content-Length of at most'
  exits 2 "$SPANLAB" debug --dap <<<$'Content-Length: 2\r\n\r\n[]'
  expect "$said" 'not a request'
  exits 0 "$SPANLAB" debug --dap </dev/null
}

run_test "$@"
