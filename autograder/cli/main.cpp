#include <array>

#include "cli/check_command.hpp"
#include "cli/machine_commands.hpp"
#include "cli/run_command.hpp"

int main(int count, char** arguments) {
  using namespace spanlab::cli;
  const std::array commands{
      check_command(), bench_command(), run_command(), gtest_command(), doctor_command(), test_command(),
  };
  return static_cast<int>(dispatch(commands, {arguments + 1, arguments + count}));
}
