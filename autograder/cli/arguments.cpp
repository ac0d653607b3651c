/// @file
/// Parses the command line. No other file includes CLI11.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "cli/command.hpp"
#include "run/build/kit.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::cli {
namespace {

/// Reads "1024" or "2^10". CLI11's own conversion would accept -1, and read 010 as eight.
std::uint64_t whole_number(const std::string& option, std::string_view text) {
  const std::optional<std::uint64_t> value = number_or_power(text);
  if (!value) throw CLI::ValidationError(option, fmt::format("`{}` is no whole number, such as 1024 or 2^10", text));
  return *value;
}

struct OptionAdder {
  CLI::App* app;
  const Option* option;

  CLI::Option* operator()(bool* flag) const { return app->add_flag(option->names, *flag, option->help); }
  CLI::Option* operator()(std::string* text) const { return app->add_option(option->names, *text, option->help); }
  template <class Number>
  CLI::Option* operator()(Number* number) const {
    const auto set = [number, name = option->names](const std::string& text) { *number = whole_number(name, text); };
    return app->add_option_function<std::string>(option->names, set, option->help);
  }
  CLI::Option* operator()(std::vector<std::string>* list) const {
    return app->add_option(option->names, *list, option->help)->allow_extra_args(!option->names.starts_with('-'));
  }
};

std::string placeholder_of(const Option& option) {
  return option.choices.empty() ? option.placeholder : fmt::format("{}", fmt::join(option.choices, "|"));
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  if (command.summary.empty()) parser->group("");  // it is for the kit's own use
  for (const Option& option : command.options) {
    CLI::Option* added = std::visit(OptionAdder{parser, &option}, option.value)->required(option.required);
    if (!std::holds_alternative<bool*>(option.value)) added->type_name(placeholder_of(option));
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  }
}

/// Moves the command to the front if `--course DIR` stands before it.
void move_command_first(std::vector<std::string>& arguments) {
  if (arguments.empty() || !arguments.front().starts_with("--course")) return;
  const std::size_t words = arguments.front() == "--course" ? 2 : 1;
  if (arguments.size() <= words) return;
  const auto command = arguments.begin() + static_cast<std::ptrdiff_t>(words);
  std::rotate(arguments.begin(), command, command + 1);
}

const Command* command_named(std::span<const Command> commands, const std::string& name) {
  if (name.starts_with('-')) return nullptr;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return &command;
    if (!command.summary.empty()) names.push_back(command.name);
  }
  throw InputError(fmt::format("there is no command `{}`. {}", name, suggestion(name, names)));
}

ExitStatus parse_and_run(std::span<const Command> commands, std::vector<std::string> arguments) {
  CLI::App app("CUDA assignments, graded on an emulator that counts what the code does.", "spanlab");
  app.set_version_flag("--version", std::string("spanlab ") + build::kit_version());
  app.require_subcommand(1);
  for (const Command& command : commands) add_command(app, command);
  if (arguments.empty()) {
    fmt::print(stderr, "{}", app.help());
    return ExitStatus::bad_input;
  }

  move_command_first(arguments);
  if (arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const Command* command = command_named(commands, arguments.front());
  if (command != nullptr && command->forward != nullptr) {
    command->forward(std::move(arguments));
    return ExitStatus::passed;
  }
  const auto dashes = std::ranges::find(arguments, "--");
  if (command != nullptr && command->after_dashes != nullptr && dashes != arguments.end()) {
    command->after_dashes->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  if (command != nullptr && command->take_first) command->take_first(arguments);
  std::ranges::reverse(arguments);  // as CLI11 takes them
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::passed : ExitStatus::bad_input;
  }
  return command_named(commands, app.get_subcommands().front()->get_name())->run();
}

}  // namespace

ExitStatus dispatch(std::span<const Command> commands, std::vector<std::string> arguments) {
  // With SIGXFSZ ignored, a write past `ulimit -f` fails and can be reported. Children get the signal back.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    remove_abandoned_folders(environment_variable("TMPDIR").value_or("/tmp"));
    const ExitStatus status = parse_and_run(commands, std::move(arguments));
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const InputError& error) {
    warn(error.what());
    return ExitStatus::bad_input;
  } catch (const std::exception& error) {
    const std::optional<MachineFault> fault = machine_fault_in(error);
    warn(fault ? std::string("the machine failed: ") + fault->what() : error.what());
    return ExitStatus::kit_failed;
  }
}

}  // namespace spanlab::cli
