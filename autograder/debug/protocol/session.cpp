#include "debug/protocol/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "report/terminal.hpp"

namespace spanlab::debug {
namespace {

LaunchRequest launch_request_of(const Json& arguments) {
  using Words = std::vector<std::string>;
  return {.program = argument<std::string>(arguments, "program"),
          .task = argument<std::string>(arguments, "task"),
          .from = argument<std::string>(arguments, "from"),
          .case_name = argument<std::string>(arguments, "case"),
          .course = argument<std::string>(arguments, "course"),
          .files = argument<Words>(arguments, "files"),
          .arguments = argument<Words>(arguments, "args"),
          .nvcc_flags = argument<Words>(arguments, "nvccFlags"),
          .seed = argument<std::uint64_t>(arguments, "seed", 1),
          .step_limit = argument(arguments, "stepLimit", LaunchRequest{}.step_limit)};
}

const char* protocol_reason(Stop::Reason reason) {
  switch (reason) {
    case Stop::Reason::entry: return "entry";
    case Stop::Reason::breakpoint: return "breakpoint";
    case Stop::Reason::finding: return "exception";
    case Stop::Reason::pause: return "pause";
    default: return "step";
  }
}

}  // namespace

Session::Session(Connection& connection) : connection_(connection) {
  rules_.is_interrupted = [this] { return connection_.is_interrupted(); };
}

bool Session::answer(const Json& request) {
  const auto command = request["command"].get<std::string>();
  const auto message_of = [](const std::exception& error) -> std::string {
    const std::optional<MachineFault> fault = machine_fault_in(error);
    return fault ? std::string("the machine failed: ") + fault->what() : error.what();
  };
  try {
    connection_.respond(request, dispatch(command, argument(request, "arguments", Json::object())));
  } catch (const std::exception& error) {
    after_response_ = nullptr;
    connection_.refuse(request, message_of(error), command == "launch");
  }
  try {
    if (after_response_) std::exchange(after_response_, nullptr)();
  } catch (const std::exception& error) {
    print(message_of(error), "stderr");
    stop_.reset();
    connection_.announce("terminated");
  }
  return command != "disconnect";
}

Json Session::dispatch(const std::string& command, const Json& arguments) {
  static const std::map<std::string, Json (Session::*)(const Json&)> handlers{
      {"initialize", &Session::initialize},
      {"launch", &Session::launch},
      {"setBreakpoints", &Session::set_breakpoints},
      {"setExceptionBreakpoints", &Session::set_exception_breakpoints},
      {"configurationDone", &Session::finish_configuration},
      {"threads", &Session::threads},
      {"stackTrace", &Session::stack_trace},
      {"scopes", &Session::scopes},
      {"variables", &Session::variables},
      {"evaluate", &Session::evaluate},
      {"exceptionInfo", &Session::exception_info}};
  static const std::map<std::string, StepKind> steps{
      {"next", StepKind::over}, {"stepIn", StepKind::into}, {"stepOut", StepKind::out}, {"stepBack", StepKind::back}};

  if (const auto handler = handlers.find(command); handler != handlers.end())
    return (this->*handler->second)(arguments);
  if (const auto step = steps.find(command); step != steps.end())
    return move_later([kind = step->second](Cursor& cursor) { return cursor.step(kind); });
  if (command == "continue") return move_later([](Cursor& cursor) { return cursor.run(Direction::forward); });
  if (command == "reverseContinue") return move_later([](Cursor& cursor) { return cursor.run(Direction::back); });
  // A long search looks out for `pause`, so by now it has stopped.
  if (command == "pause" || command == "disconnect") return Json::object();
  throw InputError(fmt::format("spanlab's debugger has no `{}`", command));
}

Json Session::initialize(const Json& arguments) {
  if (argument<std::string>(arguments, "pathFormat", "path") != "path")
    throw InputError("`pathFormat` must be \"path\"");
  first_line_ = argument(arguments, "linesStartAt1", true) ? 1 : 0;
  first_column_ = argument(arguments, "columnsStartAt1", true) ? 1 : 0;
  after_response_ = [this] { connection_.announce("initialized"); };
  const auto filter = [](const char* name, const char* label) {
    return Json{{"filter", name}, {"label", label}, {"default", true}};
  };
  return {
      {"supportsConfigurationDoneRequest", true},
      {"supportsConditionalBreakpoints", true},
      {"supportsStepBack", true},
      {"supportsEvaluateForHovers", true},
      {"supportsExceptionInfoRequest", true},
      {"exceptionBreakpointFilters", {filter("errors", "Findings: errors"), filter("warnings", "Findings: warnings")}}};
}

Json Session::launch(const Json& arguments) {
  constexpr std::size_t most_mebibytes = 2048;
  if (run_) throw InputError("the debugger has been launched already");
  const auto mebibytes = argument<std::size_t>(arguments, "recordingMiB", replay::usual_recording_bytes >> 20);
  if (mebibytes == 0 || mebibytes > most_mebibytes)
    throw InputError(fmt::format("`recordingMiB` must be from 1 to {}", most_mebibytes));
  stops_on_entry_ = argument(arguments, "stopOnEntry", false);
  runs_through_ = argument(arguments, "noDebug", false);
  if (const auto folder = argument<std::string>(arguments, "cwd"); !folder.empty() && chdir(folder.c_str()) != 0)
    throw InputError(fmt::format("`cwd`: there is no folder {}", folder));
  try {
    run_ = std::make_unique<Run>(launch_request_of(arguments), mebibytes << 20, rules_,
                                 [this](const std::string& news) { print(news + "."); });
  } catch (const BuildFailure& failure) {
    for (const result::Finding& finding : failure.findings)
      print(report::render_finding("build", finding, {}), "stderr");
    throw;
  }
  rules_.breakpoints.place_in(run_->target.symbols());
  after_response_ = [this] {
    for (const auto& [file, breakpoints] : rules_.breakpoints.by_file()) {
      for (const Breakpoint& breakpoint : breakpoints)
        connection_.announce("breakpoint", {{"reason", "changed"}, {"breakpoint", describe(breakpoint, file)}});
    }
    if (is_configured_) start();
  };
  return Json::object();
}

Json Session::describe(const Breakpoint& breakpoint, const std::filesystem::path& file) const {
  const std::uint32_t line = breakpoint.place ? breakpoint.place->number : breakpoint.line;
  Json described{{"id", breakpoint.id},
                 {"verified", breakpoint.place.has_value()},
                 {"source", {{"name", file.filename().string()}, {"path", file.string()}}},
                 {"line", line - 1 + first_line_}};
  if (!breakpoint.place) described["reason"] = breakpoint.problem.empty() ? "pending" : "failed";
  if (!breakpoint.problem.empty()) described["message"] = breakpoint.problem;
  return described;
}

Json Session::set_breakpoints(const Json& arguments) {
  const auto file = argument<std::string>(argument<Json>(arguments, "source"), "path");
  if (file.empty()) throw InputError("`source` needs a `path`");
  std::vector<Breakpoint> wanted;
  for (const Json& each : argument(arguments, "breakpoints", Json::array())) {
    wanted.push_back(
        {argument<std::uint32_t>(each, "line") + 1 - first_line_, argument<std::string>(each, "condition")});
  }
  Json described = Json::array();
  for (const Breakpoint& breakpoint : rules_.breakpoints.replace(file, std::move(wanted)))
    described.push_back(describe(breakpoint, file));
  return {{"breakpoints", described}};
}

Json Session::set_exception_breakpoints(const Json& arguments) {
  const auto filters = argument<std::vector<std::string>>(arguments, "filters");
  rules_.at_errors = std::ranges::count(filters, "errors") > 0;
  rules_.at_warnings = std::ranges::count(filters, "warnings") > 0;
  return Json::object();
}

Json Session::finish_configuration(const Json& /*arguments*/) {
  if (!std::exchange(is_configured_, true) && run_) after_response_ = [this] { start(); };
  return Json::object();
}

Session::Run& Session::run() {
  if (!stop_) throw InputError("the debugger is not stopped in a program");
  return *run_;
}

Json Session::move_later(std::function<Stop(Cursor&)> move) {
  after_response_ = [this, &cursor = run().cursor, move = std::move(move)] { report(move(cursor)); };
  return {{"allThreadsContinued", true}};
}

void Session::start() {
  if (runs_through_) {
    finish();
  } else if (const Stop entry = run_->cursor.go_to_start(); stops_on_entry_ && run_->cursor.position()) {
    report(entry);
  } else {
    report(run_->cursor.run(Direction::forward));
  }
}

void Session::report(const Stop& stop) {
  if (stop.reason == Stop::Reason::end) {
    finish();
    return;
  }
  stop_ = stop;
  tree_.emplace(run_->target.notation());
  Json body{{"reason", protocol_reason(stop.reason)},
            {"threadId", thread_id},
            {"allThreadsStopped", true},
            {"description", where()}};
  if (!stop.hit.ids.empty()) body["hitBreakpointIds"] = stop.hit.ids;
  if (!stop.hit.problem.empty()) print(stop.hit.problem, "stderr");
  if (stop.finding != nullptr) {
    print_finding(*stop.finding);
    body["description"] = where() + ": " + stop.finding->message;
    body["text"] = fmt::format("{}: {}", name_of(stop.finding->kind), stop.finding->message);
  }
  connection_.announce("stopped", std::move(body));
}

void Session::finish() {
  const emulated::RecordedRun& ended = run_->window.run();
  if (!ended.output.empty()) print(ended.output, "stdout");
  for (const result::Finding& finding : ended.findings) print_finding(finding);
  if (!stop_ && !runs_through_ && ended.findings.empty()) {
    print(rules_.breakpoints.has_any() ? "The run has no findings, and no thread stopped at a breakpoint."
                                       : "The run has no findings. To look inside it, put a breakpoint in a kernel.");
  }
  stop_.reset();
  connection_.announce("exited", {{"exitCode", ended.exit_status.value_or(result::has_error(ended.findings) ? 1 : 0)}});
  connection_.announce("terminated");
}

void Session::print(const std::string& text, const char* category, Json more) {
  more["category"] = category;
  more["output"] = text.ends_with('\n') ? text : text + '\n';
  connection_.announce("output", std::move(more));
}

void Session::print_finding(const result::Finding& finding) {
  const std::string text = text_of(finding);
  if (!printed_findings_.insert(text).second) return;
  print(text, "stderr",
        finding.locations.empty() ? Json::object() : source_and_line(run_->target.line_of(finding.locations.front())));
}

}  // namespace spanlab::debug
