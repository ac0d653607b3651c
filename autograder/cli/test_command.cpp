#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

#include "build/kit.hpp"
#include "cli/machine_commands.hpp"
#include "course/assignment.hpp"

namespace spanlab::cli {
namespace {

/// Becomes ctest, which so has the terminal and its signals to itself.
[[noreturn]] void run_tests(bool quick) {
  const std::filesystem::path folder = build::find_kit().prefix;
  if (!std::filesystem::exists(folder / "CTestTestfile.cmake")) {
    throw course::InputError("this copy of the kit has no tests. Run `./spanlab test` in a checkout");
  }
  // ctest's own status for a failed test is 8; the shell turns it into the kit's.
  const std::string jobs = std::to_string(std::max(1U, std::thread::hardware_concurrency()));
  execlp("sh", "sh", "-c", R"("$@" || exit 1)", "sh", SPANLAB_CTEST, "--test-dir", folder.c_str(), "--parallel",
         jobs.c_str(), "--output-on-failure", "--no-tests=error", "--progress", "--label-exclude",
         quick ? "^(task|slow)$" : "^task$", nullptr);
  throw std::system_error(errno, std::generic_category(), "sh");
}

}  // namespace

Command test_command() {
  const auto quick = std::make_shared<bool>();
  return {.name = "test",
          .summary = "Run every test of the kit that this machine can run",
          .options = {{"--quick", "Only a minute's worth", quick.get()}},
          .run = [quick]() -> ExitStatus { run_tests(*quick); }};
}

}  // namespace spanlab::cli
