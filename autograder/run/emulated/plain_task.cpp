#include "run/emulated/plain_task.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

using grading::plain::Parameter;

/// Returns the text of each parameter of the last function of that name, such as "const int* in".
std::vector<std::string> declared_parameters(std::string_view source, const std::string& name) {
  std::string code;
  for (const std::string_view line : lines_of(source)) code.append(" ").append(before(line, "//"));
  const std::size_t head = code.rfind(" " + name + "(");
  std::vector<std::string> declared;
  if (head == std::string::npos) return declared;
  for (auto rest = between(std::string_view(code).substr(head), "(", ")"); !rest.empty(); rest = after(rest, ",")) {
    declared.emplace_back(trimmed(before(rest, ",")));
  }
  return declared;
}

}  // namespace

DriverText plain_driver(const course::Task& task, const grading::plain::Parameters& parameters) {
  std::vector<std::string> arguments;
  std::size_t buffers = 0;
  std::size_t scalars = 0;
  for (const Parameter& it : parameters) {
    const char* qualifier = it.kind == Parameter::Kind::input ? "const " : "";
    arguments.push_back(it.is_array() ? fmt::format("call.buffer<{}{}>({})", qualifier, it.type, buffers++)
                                      : fmt::format("spanlab_number<{}>(call.scalars[{}])", it.type, scalars++));
  }
  constexpr const char* before = R"(#include <spanlab/driver.cuh>
namespace spanlab::driver {{
template <class T>
T spanlab_number(std::uint64_t bits) {{
  T number;
  __builtin_memcpy(&number, &bits, sizeof number);
  return number;
}}
template <class Task, class Op>
void {}(const Call& call) {{ Task::on_host(*call.workspace, {}); }}
}}
)";
  // The first overload is taken if the task accepts a Workspace. nvcc misjudges that in a `requires` expression.
  // These follow the student's macros, hence the long names.
  constexpr const char* after = R"(template <class... SpanlabTypes>
auto spanlab_choose(int, spanlab::Workspace& spanlab_workspace, SpanlabTypes... spanlab_values)
    -> decltype(::{0}::{1}(spanlab_values..., spanlab_workspace), void()) {{
  ::{0}::{1}(spanlab_values..., spanlab_workspace);
}}
template <class... SpanlabTypes>
void spanlab_choose(long, spanlab::Workspace&, SpanlabTypes... spanlab_values) {{ ::{0}::{1}(spanlab_values...); }}
template <class... SpanlabTypes>
void spanlab_call_plain(spanlab::Workspace& spanlab_workspace, SpanlabTypes... spanlab_values) {{
  spanlab_choose(0, spanlab_workspace, spanlab_values...);
}}
)";
  return {fmt::format(before, task.problem, fmt::join(arguments, ", ")), fmt::format(after, task.assignment, task.name),
          "spanlab_call_plain"};
}

std::string plain_signature(const course::Task& task, const grading::plain::Parameters& parameters) {
  std::vector<std::string> declared;
  declared.reserve(parameters.size());
  for (const Parameter& it : parameters) {
    declared.push_back(fmt::format("{}{}{} {}", it.kind == Parameter::Kind::input ? "const " : "", it.type,
                                   it.is_array() ? "*" : "", it.name));
  }
  return fmt::format("{}::{}({})", task.assignment, task.name, fmt::join(declared, ", "));
}

bool misleads(std::string_view skeleton, const course::Task& task, const grading::plain::Parameters& parameters) {
  const std::vector<std::string> declared = declared_parameters(skeleton, task.name);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const std::size_t name = declared[i].find_last_of(" *&") + 1;
    const auto given = std::ranges::find(parameters, declared[i].substr(name), &Parameter::name);
    if (given == parameters.end()) continue;
    if (std::cmp_not_equal(given - parameters.begin(), i)) return true;
    const auto is_in_type = [&](std::string_view word) { return mentions(declared[i].substr(0, name), word); };
    const bool is_integer = std::ranges::any_of(std::array{"int", "unsigned", "long", "size_t"}, is_in_type);
    if (is_integer && given->element == grading::Buffer::Element::floating) return true;
  }
  return false;
}

}  // namespace spanlab::emulated
