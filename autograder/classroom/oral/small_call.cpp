#include "classroom/oral/small_call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <map>
#include <set>

#include "run/emulated/case_runner.hpp"
#include "run/emulated/cases.hpp"
#include "run/emulated/line_costs.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::oral {
namespace {

using observers::Observation;

/// These keep an input to what fits on a line, and an answer to what can be worked out in one's head.
constexpr std::uint64_t least_n = 9;
constexpr std::uint64_t most_n = 14;
constexpr std::size_t most_elements = 20;
constexpr std::uint64_t largest_number = 999;

/// The kinds of question, in the order in which a sheet takes them.
enum class Topic : std::uint8_t { shared_value, operands, sectors, applications, launches, sole_element, count };
using ByTopic = std::array<std::vector<Question>, static_cast<std::size_t>(Topic::count)>;

struct Input {
  grading::Case test;
  grading::Instance instance;
  std::string description;
  bool is_shown_whole = true;
  std::size_t interest = 0;  ///< is highest where values differ and also repeat

  [[nodiscard]] bool has_ranges() const { return test.spec.op == ops::Interval::name; }
};

/// Returns nothing if the elements are too wide to be numbers.
std::vector<std::uint64_t> numbers_in(const grading::Buffer& buffer) {
  if (buffer.element_bytes > sizeof(std::uint64_t)) return {};
  std::vector<std::uint64_t> numbers(buffer.bytes.size() / buffer.element_bytes);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::memcpy(&numbers[i], &buffer.bytes[i * buffer.element_bytes], buffer.element_bytes);
  return numbers;
}

/// Returns the most subscripts that follow the name anywhere in the source, or nothing if the name is not there.
std::optional<int> subscripts_of(std::string_view source, std::string_view name) {
  const auto is_in_a_name = [&](std::size_t at) {
    return at < source.size() && (std::isalnum(static_cast<unsigned char>(source[at])) != 0 || source[at] == '_');
  };
  std::optional<int> most;
  for (std::size_t at = source.find(name); !name.empty() && at != std::string_view::npos;
       at = source.find(name, at + 1)) {
    if (is_in_a_name(at - 1) || is_in_a_name(at + name.size())) continue;
    int count = 0;
    for (std::string_view rest = trimmed(source.substr(at + name.size())); rest.starts_with('['); ++count)
      rest = trimmed(after(rest, "]"));
    most = std::max(most.value_or(0), count);
  }
  return most;
}

Input input_of(const grading::Grading& grading, const grading::Case& test, std::string_view source) {
  Input input{test, grading.make(test.spec)};
  std::vector<std::string> facts{fmt::format("n = {}", test.spec.n)};
  for (const auto& [name, value] : input.instance.variables) {
    // Most variables are for the manifest's formulas, and are no arguments of the task.
    const bool is_argument = std::ranges::count(input.instance.scalars, value) > 0 && subscripts_of(source, name);
    if (is_argument) facts.push_back(fmt::format("{} = {}", name, value));
  }
  if (!test.spec.op.empty()) facts.push_back(fmt::format("op is `{}`", test.spec.op));
  for (const grading::Buffer& buffer : input.instance.buffers) {
    if (buffer.role != grading::Role::input) continue;
    const std::vector<std::uint64_t> numbers = numbers_in(buffer);
    const bool are_ranges = input.has_ranges() && !numbers.empty() && numbers.front() == ops::Interval::range(0, 1);
    const bool are_small =
        !numbers.empty() && numbers.size() <= most_elements && std::ranges::max(numbers) <= largest_number;
    facts.push_back(fmt::format("`{}` has {}-byte elements{}", buffer.name, buffer.element_bytes,
                                are_small ? fmt::format(" {{{}}}", fmt::join(numbers, ", ")) : ""));
    input.is_shown_whole &= are_small || are_ranges;
    const std::size_t distinct = std::set(numbers.begin(), numbers.end()).size();
    if (are_small) input.interest += std::min(distinct - 1, numbers.size() - distinct);
  }
  input.description = fmt::format("Take a call in which {}.", listed(facts));
  if (input.has_ranges()) input.description += " Name a value by the elements that it combines, such as \"2 to 5\".";
  return input;
}

/// Shrinks some of the task's cases, and takes the one that can best be printed.
Input choose_input(const grading::Grading& grading, const emulated::Submission& submission, Draw& draw) {
  constexpr std::size_t most_tried = 24;
  const std::uint64_t seed = draw.next();
  const std::uint64_t n = least_n + draw.next() % (most_n - least_n + 1);
  std::vector<grading::Case> cases = emulated::cases_of(grading, *submission.task, seed);
  draw.shuffle(cases);
  std::vector<Input> inputs;
  for (std::size_t i = 0; i < cases.size() && i < most_tried; ++i) {
    // A case's own parameters may not suit another size, and their defaults do.
    cases[i].spec.parameters.clear();
    inputs.push_back(input_of(grading, emulated::resized(cases[i], n, 0, seed), submission.text.value_or("")));
  }
  return *std::ranges::max_element(inputs, {},
                                   [](const Input& it) { return std::pair(it.is_shown_whole, it.interest); });
}

/// Returns the first and the last element that a value of the interval operator combines, if it is such a value.
std::optional<std::pair<std::uint64_t, std::uint64_t>> range_in(std::uint64_t bits, const Input& input) {
  const std::uint64_t begin = bits >> 32;
  const std::uint64_t end = static_cast<std::uint32_t>(bits);
  if (!input.has_ranges() || begin < 1 || begin >= end || end > input.test.spec.n + 1) return std::nullopt;
  return std::pair(begin - 1, end - 2);
}

std::string range_text(std::pair<std::uint64_t, std::uint64_t> range) {
  return range.first == range.second ? fmt::format("element {}", range.first)
                                     : fmt::format("elements {} to {}", range.first, range.second);
}

/// Makes every question that one run answers.
class Asker {
 public:
  Asker(const emulated::Submission& submission, const Input& input, const Observation& seen)
      : task_(*submission.task), source_(submission.text.value_or("")), input_(input) {
    // After a race or an undefined value, a GPU might hold other values.
    const bool is_sound =
        std::ranges::count(seen.findings, result::Severity::error, &observers::Finding::severity) == 0;
    if (is_sound && input.is_shown_whole) ask_about_shared_memory(seen);
    if (is_sound && input.is_shown_whole) ask_about_op(seen);
    ask_about_counts(seen);
  }

  ByTopic questions() && { return std::move(questions_); }

 private:
  void add(Topic topic, std::uint32_t line, std::string text, std::string answer) {
    questions_.at(static_cast<std::size_t>(topic)).push_back({std::move(text), {line}, std::move(answer)});
  }

  [[nodiscard]] bool is_in_the_file(const observers::Location& place) const {
    return std::filesystem::path(place.file).filename() == task_.file_name();
  }

  void ask_about_shared_memory(const Observation& seen) {
    constexpr auto ordinals = std::to_array<const char*>({"first", "second", "third", "fourth"});
    std::map<std::string, std::optional<int>> subscripts;
    for (const auto& [kernel, barrier, pass, variable, index, is_alone, bits] : seen.shared) {
      const auto range = range_in(bits, input_);
      const bool is_a_count = bits > 0 && bits <= largest_number;
      if ((!range && !is_a_count) || pass > ordinals.size() || !is_in_the_file(barrier)) continue;
      // A barrier inside a library's function is not one that the student can see.
      if (!mentions(result::source_line(source_, barrier.line), "sync")) continue;
      if (!subscripts.contains(variable)) subscripts[variable] = subscripts_of(source_, variable);
      std::string element;
      if (subscripts[variable] == 1) {
        element = fmt::format("`{}[{}]`", variable, index);
      } else if (subscripts[variable] > 1) {
        element = fmt::format("element {} of `{}`, counted row by row,", index, variable);
      } else if (subscripts[variable] == 0 && is_alone) {
        element = fmt::format("`{}`", variable);
      } else {
        continue;
      }
      add(range && range->first == range->second ? Topic::sole_element : Topic::shared_value, barrier.line,
          fmt::format("In this call, take block 0 of the first launch{}. What is in {} when it passes the "
                      "barrier on line {} for the {} time?",
                      subscripts_of(source_, kernel) ? fmt::format(" of `{}`", kernel) : "", element, barrier.line,
                      ordinals.at(pass - 1)),
          range ? fmt::format("It holds {}.", range_text(*range)) : fmt::format("It holds {}.", bits));
    }
  }

  void ask_about_op(const Observation& seen) {
    std::map<std::uint32_t, std::vector<observers::Application>> by_line;
    for (const observers::Application& application : seen.applications)
      by_line[application.line].push_back(application);
    for (const auto& [line, applications] : by_line) {
      const std::string code = with_replaced(result::source_line(source_, line), {{" ", ""}});
      if (!mentions(code, "op(") || mentions(after(code, "op("), "op(")) continue;
      // Where the kit's kernel calls the task, the student does not know how many threads do so.
      if (mentions(source_, "__global__") && applications.size() <= largest_number) {
        add(Topic::applications, line,
            fmt::format("In this call, how often does line {} apply op, over all threads? Leave out the times when an "
                        "operand is the identity.",
                        line),
            fmt::format("{}.", applications.size()));
      }
      std::map<std::uint32_t, observers::Application> last_by_thread;
      for (const observers::Application& application : applications) {
        if (application.block == 0 && application.thread < input_.test.spec.n)
          last_by_thread[application.thread] = application;
      }
      for (const auto& [thread, last] : last_by_thread) {
        const auto left = range_in(last.left, input_);
        const auto right = range_in(last.right, input_);
        if (!left || !right) continue;
        add(Topic::operands, line,
            fmt::format("In this call, what are the operands when thread {} of block 0 applies op on line {} for the "
                        "last time? Leave out the times when one is the identity.",
                        thread, line),
            fmt::format("The left holds {}, and the right {}.", range_text(*left), range_text(*right)));
      }
    }
  }

  void ask_about_counts(const Observation& seen) {
    for (const result::LineCost& cost : emulated::line_costs_of(task_, "", seen.lines).lines) {
      if (cost.line == 0 || cost.sectors == 0 || cost.sectors > largest_number) continue;
      add(Topic::sectors, cost.line,
          fmt::format("In this call, how many 32-byte sectors of global memory does line {} ask for? Add up every "
                      "request of every warp.",
                      cost.line),
          fmt::format("{}, as the optimised build counts them. A count by hand can differ where the compiler merges or "
                      "repeats loads, as in the two arms of `?:`.",
                      cost.sectors));
    }
    // A template's instances have one place in the source, and are one kernel to its author.
    std::map<std::pair<std::uint32_t, std::string>, observers::Counts> kernels;
    for (const observers::KernelCounts& kernel : seen.kernels) {
      if (!is_in_the_file(kernel.location)) continue;
      const std::string plain = with_replaced(kernel.name, {{"(anonymous namespace)", ""}});
      const std::string_view signature = before(before(plain, "<"), "(");
      const std::string name(signature.substr(signature.find_last_of(": ") + 1));
      // A library's kernel has the place of the call that launched it.
      if (subscripts_of(source_, name)) accumulate(kernels[{kernel.location.line, name}], kernel.counts);
    }
    for (const auto& [kernel, counts] : kernels) {
      add(Topic::launches, kernel.first,
          fmt::format("In this call, how often is `{}` launched, and how many threads does that start in all?",
                      kernel.second),
          fmt::format("Launches: {}. Blocks in all: {}. Threads in all: {}.", counts.launches, grouped(counts.blocks),
                      grouped(counts.threads)));
    }
  }

  const course::Task& task_;
  std::string source_;
  const Input& input_;
  ByTopic questions_;
};

/// Returns the questions that have the same answer under several schedules.
ByTopic steady_questions(emulated::CaseRunner& runner, const emulated::Submission& submission, const Input& input) {
  constexpr std::uint64_t schedules = 3;
  ByTopic steady;
  for (std::uint64_t schedule = 0; schedule < schedules; ++schedule) {
    grading::Case test = input.test;
    test.spec.seed += schedule;
    const std::optional<Observation> seen = runner.inspect(test, input.instance);
    if (!seen) return {};
    const ByTopic found = Asker(submission, input, *seen).questions();
    if (schedule == 0) steady = found;
    for (std::size_t topic = 0; topic < steady.size(); ++topic) {
      std::erase_if(steady.at(topic), [&](const Question& it) { return std::ranges::count(found.at(topic), it) == 0; });
    }
  }
  return steady;
}

}  // namespace

SmallCall ask_about_a_small_call(const build::Builder& builder, const emulated::Submission& submission, Draw& draw) {
  const build::EmulatedBuild program = emulated::build_for_emulator(builder, submission, submission.task->operators);
  if (!program.succeeded()) return {};
  const grading::Grading& grading = emulated::load_grading(builder, *submission.assignment);
  ByTopic topics;
  SmallCall call;
  try {
    const Input input = choose_input(grading, submission, draw);
    emulated::CaseRunner runner(submission, program, grading);
    topics = steady_questions(runner, submission, input);
    call.description = input.description;
  } catch (const emulated::EmulatorFailure&) {
    return {};
  } catch (const std::invalid_argument&) {
    return {};  // The assignment has no input of so small a size.
  }
  for (std::vector<Question>& questions : topics) draw.shuffle(questions);
  for (std::size_t round = 0; round < questions_on_a_sheet; ++round) {
    for (const std::vector<Question>& questions : topics) {
      if (round < questions.size()) call.questions.push_back(questions[round]);
    }
  }
  return call;
}

}  // namespace spanlab::oral
