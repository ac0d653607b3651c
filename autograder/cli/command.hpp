/// @file
/// Lets a command describe itself. Only arguments.cpp knows the parser, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace spanlab::cli {

enum class ExitStatus : std::uint8_t {
  passed = 0,
  failed = 1,     ///< or not attempted
  bad_input = 2,  ///< also what throwing InputError gives
  kit_failed = 3  ///< or the machine did, or a task needs review; any other exception gives it too
};

struct Option {
  /// This is "--seed", "-I,--include", or a name without dashes for a positional argument.
  std::string names;
  std::string help;
  /// A bool is a flag. A number may be typed as 1048576 or 2^20. A list takes one value each time that it is named.
  std::variant<bool*, std::string*, std::uint64_t*, std::optional<std::uint64_t>*, std::vector<std::string>*> value;
  std::string placeholder;  ///< "DIR"
  std::vector<std::string> choices;
  bool required = false;
};

/// Its options point into something that `run` keeps alive.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::function<ExitStatus()> run;
  std::vector<std::string>* after_dashes = nullptr;  ///< if given, receives all that follows `--`
  /// If it is set, it replaces `options` and `run`. It gets the arguments unparsed, with the command's name first.
  void (*forward)(std::vector<std::string> arguments) = nullptr;
  /// If it is set, it removes the words that it understands before `options` are parsed.
  std::function<void(std::vector<std::string>& arguments)> take_first;
};

/// Parses the arguments, which lack the program's name, runs one command, and reports what it throws.
ExitStatus dispatch(std::span<const Command> commands, std::vector<std::string> arguments);

}  // namespace spanlab::cli
