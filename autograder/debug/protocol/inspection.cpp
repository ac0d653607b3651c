// The requests that look at a stop, and do not move.
#include <fmt/core.h>

#include <sstream>

#include "debug/protocol/session.hpp"
#include "report/terminal.hpp"
#include "support/text.hpp"

namespace spanlab::debug {
namespace {

/// Fills in what a variable and the result of an expression have in common.
Json with_parts(Json described, const Row& row) {
  described["variablesReference"] = row.parts;
  if (!row.type.empty()) described["type"] = row.type;
  if (row.element_count > 0) described["indexedVariables"] = std::min<std::size_t>(row.element_count, INT32_MAX);
  return described;
}

/// Returns "scan" for "scan<Value,CountedOperator<Interval, Value> >", in which the kit's names would only be in the
/// way.
std::string frame_name(const std::string& function) {
  const bool has_kits_names = mentions(function, "Value") && !function.starts_with("operator<");
  return std::string(has_kits_names ? before(function, "<") : function);
}

}  // namespace

std::string Session::where() {
  const std::optional<Position>& position = run_->cursor.position();
  if (!position) return "host code";
  const replay::Replay& replay = run_->window.timeline().replay();
  const replay::Block& block = replay.block_of(position->step);
  return fmt::format("thread {} of block {}, launch {} of {}", replay.thread_of({position->step, position->lane}),
                     block.number, block.launch + 1, replay.recording().launches.size());
}

std::string Session::text_of(const result::Finding& finding) {
  return report::render_finding(run_->target.file(), finding, {});
}

/// A file has the path that the editor gave for it, which may lead through a link.
Json Session::source_and_line(SourceLine line) const {
  if (line.file == nullptr || line.number == 0) return {{"line", 0}, {"column", 0}};
  std::filesystem::path path = line.file->path;
  for (const auto& [spelling, breakpoints] : rules_.breakpoints.by_file()) {
    if (spelling.is_absolute() && std::filesystem::weakly_canonical(spelling) == line.file->path) path = spelling;
  }
  Json source{{"name", path.filename().string()}, {"path", path.string()}};
  if (line.file->in_library) source["presentationHint"] = "deemphasize";
  return {{"source", source}, {"line", line.number - 1 + first_line_}, {"column", first_column_}};
}

Json Session::threads(const Json& /*arguments*/) {
  const Json thread{{"id", thread_id}, {"name", stop_ ? where() : "the emulator"}};
  return {{"threads", Json::array({thread})}};
}

/// A frame's id is its depth, so the kernel's is 1.
Json Session::stack_trace(const Json& arguments) {
  const std::optional<Position>& position = run().cursor.position();
  std::vector<Json> frames;
  for (std::uint32_t depth = position ? position->depth : 0; depth > 0; --depth) {
    const CallFrame& frame = run_->window.timeline().stack_at(position->step).frames[depth - 1];
    Json& described = frames.emplace_back(source_and_line(frame.line));
    described["id"] = depth;
    described["name"] = frame_name(frame.scope->body().function);
    if (!frame.line.is_users()) described["presentationHint"] = "subtle";
  }
  if (!position) {
    const bool has_line = stop_->finding != nullptr && !stop_->finding->locations.empty();
    frames.push_back(
        source_and_line(has_line ? run_->target.line_of(stop_->finding->locations.front()) : SourceLine{}));
    frames.back().update({{"id", 1}, {"name", "host code"}});
  }
  const std::size_t total = frames.size();
  frames.erase(frames.begin(), frames.begin() + static_cast<std::ptrdiff_t>(
                                                    std::min(total, argument<std::size_t>(arguments, "startFrame"))));
  if (const auto levels = argument<std::size_t>(arguments, "levels"); levels != 0 && levels < frames.size())
    frames.resize(levels);
  return {{"stackFrames", frames}, {"totalFrames", total}};
}

std::optional<FrameReader> Session::reader_of(const Json& arguments) {
  const std::optional<Position>& position = run().cursor.position();
  if (!position) return std::nullopt;
  const auto depth = argument(arguments, "frameId", position->depth);
  if (depth == 0 || depth > position->depth) throw InputError("that frame belongs to an earlier stop");
  return FrameReader(run_->window.timeline(), position->step, position->lane, depth);
}

Json Session::scopes(const Json& arguments) {
  const std::optional<FrameReader> reader = reader_of(arguments);
  Json all = Json::array();
  for (const Row& row : reader ? tree_.value().scopes(*reader) : std::vector<Row>{}) {
    all.push_back({{"name", row.name}, {"variablesReference", row.parts}, {"expensive", false}});
    if (row.name == "Locals") all.back()["presentationHint"] = "locals";
    if (row.name == "Parameters") all.back()["presentationHint"] = "arguments";
  }
  return {{"scopes", all}};
}

Json Session::variables(const Json& arguments) {
  run();
  const auto number = argument<std::size_t>(arguments, "variablesReference");
  Json all = Json::array();
  if (argument<std::string>(arguments, "filter") == (tree_.value().has_elements(number) ? "named" : "indexed"))
    return {{"variables", all}};
  for (const Row& row :
       tree_->parts(number, argument<std::size_t>(arguments, "start"), argument<std::size_t>(arguments, "count"))) {
    all.push_back(with_parts(
        {{"name", row.name}, {"value", row.value}, {"presentationHint", {{"attributes", Json::array({"readOnly"})}}}},
        row));
    if (!row.expression.empty()) all.back()["evaluateName"] = row.expression;
  }
  return {{"variables", all}};
}

/// Carries out `thread 37`, `block 2` or both. Returns nothing for any other text.
std::optional<Json> Session::change_thread(std::string_view command) {
  std::istringstream words(with_replaced(command, {{",", " "}, {" of ", " "}}));
  std::map<std::string, std::optional<std::uint64_t>> numbers;
  for (std::string name, number; words >> name;) {
    if ((name != "thread" && name != "block") || !(words >> number) || !decimal_number(number)) return std::nullopt;
    numbers[name] = decimal_number(number);
  }
  const std::optional<Position>& position = run().cursor.position();
  if (numbers.empty() || !position) return std::nullopt;
  const std::uint32_t thread = run_->window.timeline().replay().thread_of({position->step, position->lane});
  if (numbers["block"]) {
    // Even if it fails, it may have recorded again, and these two point into the old recording.
    stop_->finding = nullptr;
    tree_.emplace(run_->target.notation());
  }
  const Stop stop = run_->cursor.go_to_thread(numbers["thread"].value_or(thread), numbers["block"]);
  after_response_ = [this, stop] { report(stop); };
  return Json{{"result", where()}, {"variablesReference", 0}};
}

Json Session::evaluate(const Json& arguments) {
  const auto text = argument<std::string>(arguments, "expression");
  if (argument<std::string>(arguments, "context", "repl") == "repl") {
    if (std::optional<Json> answer = change_thread(text)) return *answer;
  }
  const std::optional<FrameReader> reader = reader_of(arguments);
  if (!reader) throw InputError("this stop is in host code, whose variables the debugger cannot see");
  const Row row = tree_.value().evaluate(*reader, text);
  return with_parts({{"result", row.value}}, row);
}

Json Session::exception_info(const Json& /*arguments*/) {
  run();
  if (stop_->finding == nullptr) throw InputError("this stop is not at a finding");
  return {{"exceptionId", name_of(stop_->finding->kind)},
          {"description", text_of(*stop_->finding)},
          {"breakMode", "always"}};
}

}  // namespace spanlab::debug
