#!/usr/bin/env bash
# Drives `spanlab debug --dap` with the client that VS Code's own adapters are tested with.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=scripts/tests/support.sh
source "$here/../../../scripts/tests/support.sh"

set_up() {
  export SPANLAB=$build/bin/spanlab SPANLAB_CACHE=${SPANLAB_CACHE:-$build/test-cache}
  export NODE_PATH=$here/../../../build/npm/node_modules${NODE_PATH:+:$NODE_PATH}
}

with_client() {
  node -e 'require("@vscode/debugadapter-testsupport")' 2>/dev/null ||
    skip "it needs node, and the client that .ci/run installs with npm"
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
