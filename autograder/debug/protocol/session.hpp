/// @file
/// Answers an editor's requests. session.cpp has those that start and move, and inspection.cpp those that only look.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "debug/cursor.hpp"
#include "debug/protocol/connection.hpp"
#include "debug/variable_tree.hpp"

namespace spanlab::debug {

/// Returns an argument of a request, or `fallback` if it is absent or null. Throws InputError if its type is wrong.
template <class T>
T argument(const Json& arguments, const std::string& name, T fallback = {}) {
  const auto found = arguments.find(name);
  if (found == arguments.end() || found->is_null()) return fallback;
  std::string wanted;
  if constexpr (std::is_same_v<T, bool>) {
    if (!found->is_boolean()) wanted = "true or false";
  } else if constexpr (std::is_integral_v<T>) {
    if (!found->is_number_unsigned()) wanted = "a whole number";
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!found->is_string()) wanted = "a string";
  } else if constexpr (!std::is_same_v<T, Json>) {
    if (!found->is_array() || !std::all_of(found->begin(), found->end(), [](const Json& it) { return it.is_string(); }))
      wanted = "a list of strings";
  }
  if (!wanted.empty()) throw InputError("`" + name + "` must be " + wanted);
  return found->template get<T>();
}

class Session {
 public:
  explicit Session(Connection& connection);

  /// Returns false after `disconnect`. A request that fails is refused, and the session goes on.
  bool answer(const Json& request);

 private:
  /// The editor sees one thread: whichever CUDA thread the cursor follows.
  static constexpr int thread_id = 1;

  /// All that exists once `launch` has succeeded.
  struct Run {
    Run(const LaunchRequest& request, std::size_t recording_bytes, const StopRules& rules, const Teller& tell)
        : target(request, tell), window(target, recording_bytes, tell), cursor(target, window, rules) {}

    Target target;
    Window window;
    Cursor cursor;
  };

  Json dispatch(const std::string& command, const Json& arguments);

  // session.cpp
  Json initialize(const Json& arguments);
  Json launch(const Json& arguments);
  Json set_breakpoints(const Json& arguments);
  Json set_exception_breakpoints(const Json& arguments);
  Json finish_configuration(const Json& arguments);
  Json move_later(std::function<Stop(Cursor&)> move);
  void start();
  void report(const Stop& stop);
  void finish();
  void print(const std::string& text, const char* category = "console", Json more = Json::object());
  void print_finding(const result::Finding& finding);
  Run& run();
  [[nodiscard]] Json describe(const Breakpoint& breakpoint, const std::filesystem::path& file) const;

  // inspection.cpp
  Json threads(const Json& arguments);
  Json stack_trace(const Json& arguments);
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json exception_info(const Json& arguments);
  std::optional<Json> change_thread(std::string_view command);
  std::optional<FrameReader> reader_of(const Json& arguments);
  std::string where();
  std::string text_of(const result::Finding& finding);
  [[nodiscard]] Json source_and_line(SourceLine line) const;

  Connection& connection_;
  StopRules rules_;
  std::unique_ptr<Run> run_;
  std::function<void()> after_response_;  ///< events must follow the response that causes them
  std::uint32_t first_line_ = 1;          ///< the editor's number for a file's first line
  std::uint32_t first_column_ = 1;
  bool is_configured_ = false;
  bool stops_on_entry_ = false;
  bool runs_through_ = false;
  std::optional<Stop> stop_;
  std::optional<VariableTree> tree_;  ///< of this stop
  std::set<std::string> printed_findings_;
};

}  // namespace spanlab::debug
