#include "run/emulated/examination.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <spanlab/grading/compare.hpp>

#include "result/function_line.hpp"
#include "run/traced/trace_data.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace spanlab::emulated {
namespace {

using replay::BlockName;
using replay::Index;

/// A launch of at most so many threads is recorded whole from the start.
constexpr std::uint64_t threads_recorded_at_once = 8192;
/// A value that comes through several launches may need one recording for each.
constexpr unsigned most_recordings = 4;
constexpr std::size_t most_blocks_added = 8;

/// Returns the right output, with the task's own value wherever that is right too, so that a trace marks
/// only the cells that are wrong.
grading::Bytes nearest_right(const grading::Buffer& expected, const grading::Bytes& actual, const grading::Spec& spec) {
  grading::Bytes right = expected.bytes;
  const std::size_t width = expected.element_bytes;
  for (std::size_t i = 0; i < right.size() / width; ++i) {
    if (is_right_element(expected, actual, i, spec.tolerance))
      std::memcpy(&right[i * width], &actual[i * width], width);
  }
  return right;
}

/// One recording, and what can be told from it.
class Reading {
 public:
  Reading(const Examined& examined, RecordedRun run)
      : examined_(examined),
        run_(std::move(run)),
        replay_(std::move(run_.recording)),
        wording_(replay_, examined.spec != nullptr ? examined.spec->op : "") {
    if (!run_.outputs.empty()) compare_outputs();
    for (const replay::Mark& mark : recording().marks) {
      if (mark.finding.severity == observers::Severity::error) focus_on(mark);
    }
    if (subject_.wrong_cell) add_history();
  }

  [[nodiscard]] bool is_wrong() const { return subject_.wrong_cell.has_value(); }
  [[nodiscard]] const replay::Recording& recording() const { return replay_.recording(); }

  /// Returns the blocks that matter, but were not recorded.
  [[nodiscard]] std::vector<BlockName> lacking_blocks() const {
    std::vector<BlockName> lacking = subject_.focus;
    lacking.insert(lacking.end(), on_the_way_.begin(), on_the_way_.end());
    for (const replay::Block& block : recording().blocks) {
      // The block in which a recording was cut may lack its last steps.
      if (block.is_selected() && !recording().was_cut) std::erase(lacking, BlockName{block.launch, block.number});
    }
    lacking.resize(std::min(lacking.size(), most_blocks_added));
    return lacking;
  }

  Examination conclude(bool is_debug_build) && {
    subject_.title = examined_.title;
    subject_.is_debug_build = is_debug_build;
    subject_.n = examined_.spec != nullptr ? examined_.spec->n : 0;
    subject_.findings = examined_.findings.empty() ? run_.findings : examined_.findings;
    constexpr std::size_t most_output_bytes = 1 << 14;
    subject_.output = run_.output.substr(0, most_output_bytes);
    if (examined_.block) {
      subject_.focus.clear();
      for (Index launch = 0; launch < recording().launches.size(); ++launch)
        focus_on(BlockName{launch, *examined_.block});
    }
    add_files();
    std::string trace = traced::trace_data(replay_, wording_, subject_, examined_.most_values);
    return {std::move(run_.findings), std::move(run_.output), std::move(trace)};
  }

 private:
  void compare_outputs() {
    const grading::Instance& instance = *examined_.instance;
    std::vector<grading::Bytes> actual(instance.buffers.size());
    for (const RecordedOutput& output : run_.outputs) actual.at(output.buffer) = output.actual;
    const std::optional<grading::Mismatch> mismatch = find_mismatch(*examined_.spec, instance, actual);
    const std::vector<replay::Memory>& memories = recording().memories;
    for (const RecordedOutput& output : run_.outputs) {
      const grading::Buffer& buffer = instance.buffers[output.buffer];
      const auto memory = std::ranges::find(memories, output.address, &replay::Memory::address);
      if (memory == memories.end() || memory->bytes != buffer.bytes.size()) continue;
      const auto index = static_cast<Index>(memory - memories.begin());
      // An answer that is not unique has no value that a cell must hold.
      if (instance.compare == nullptr) subject_.expected[index] = nearest_right(buffer, output.actual, *examined_.spec);
      if (!mismatch || mismatch->buffer != output.buffer) continue;
      traced::WrongCell& wrong = subject_.wrong_cell.emplace();
      wrong.place = {index, static_cast<std::uint32_t>(mismatch->index * buffer.element_bytes)};
      wrong.bytes = static_cast<std::uint32_t>(std::min(buffer.element_bytes, sizeof wrong.expected_bits));
      std::memcpy(&wrong.expected_bits, &buffer.bytes.at(wrong.place.offset), wrong.bytes);
    }
  }

  void focus_on(BlockName block) {
    if (std::ranges::count(subject_.focus, block) == 0) subject_.focus.push_back(block);
  }

  void focus_on(const replay::Mark& mark) {
    const std::vector<replay::Launch>& launches = recording().launches;
    if (mark.launch != replay::none) focus_on(BlockName{mark.launch, mark.block});
    for (const replay::Racer& racer : mark.racers) {
      const auto launch = std::ranges::find(launches, racer.serial, &replay::Launch::serial);
      if (launch != launches.end()) focus_on(BlockName{static_cast<Index>(launch - launches.begin()), racer.block});
    }
  }

  void focus_on(replay::Act act) {
    if (act.step == replay::none || recording().steps.at(act.step).is_host()) return;
    focus_on(BlockName{replay_.block_of(act.step).launch, replay_.block_of(act.step).number});
  }

  /// With some writes unrecorded, a history could name the wrong writer.
  [[nodiscard]] bool lacks_writes() const {
    const auto is_incomplete = [](const replay::Memory& it) { return it.unknown_from != replay::none; };
    return recording().was_cut || std::ranges::any_of(recording().memories, is_incomplete);
  }

  std::vector<result::Location> lines_of_history() {
    const Submission& submission = *examined_.submission;
    if (lacks_writes()) return {task_function(submission, "this case is too large to follow its values")};
    const std::string file = submission.task->file_name();
    const std::string source = submission.text.value_or("");
    traced::ValueHistory history = history_of(replay_, wording_, *subject_.wrong_cell, file, source);
    on_the_way_ = std::move(history.lacking_blocks);
    subject_.suspects = std::move(history.suspects);
    std::vector<result::Location> lines;
    for (const auto& [line, weight, act] : subject_.suspects) {
      lines.push_back(
          {line.file, line.line, line.role, line.file == file ? result::source_line(source, line.line) : ""});
      focus_on(act);
    }
    const replay::Place cell = subject_.wrong_cell->place;
    const std::optional<replay::Act> writer = replay_.last_write(replay_.end(), cell);
    focus_on(writer.value_or(replay::Act{}));
    if (!lines.empty()) return lines;
    const std::string deed = writer ? "changed " : "wrote ";
    return {task_function(submission, "no line of this task " + deed + wording_.cell(cell))};
  }

  void add_history() {
    const std::vector<result::Location> lines = lines_of_history();
    for (result::Finding& finding : run_.findings) {
      if (finding.kind == result::Kind::wrong_result) finding.locations = lines;
    }
  }

  void add_files() {
    if (const Submission* submission = examined_.submission) {
      subject_.files[submission->task->file_name()] = submission->text.value_or("");
      return;
    }
    const auto add = [&](const std::filesystem::path& file) {
      if (file.empty() || subject_.files.contains(file.filename())) return;
      if (std::optional<std::string> text = read_text(file)) subject_.files[file.filename()] = *std::move(text);
    };
    for (const replay::File& file : recording().code.files) add(file.in_library ? "" : file.path);
    for (const replay::Launch& launch : recording().launches) add(launch.call.file);
    for (const replay::Transfer& transfer : recording().transfers) add(transfer.call.file);
  }

  const Examined& examined_;
  RecordedRun run_;
  replay::Replay replay_;
  traced::Wording wording_;
  traced::TraceSubject subject_;
  std::vector<BlockName> on_the_way_;  ///< from the wrong cell backwards
};

/// Returns false if there is nothing to add.
bool widen(replay::Selection& selection, const Reading& reading) {
  std::vector<BlockName> lacking = reading.lacking_blocks();
  std::erase_if(lacking, [&](BlockName block) { return std::ranges::count(selection.more_blocks, block) > 0; });
  const bool needs_room = reading.recording().was_cut && (reading.is_wrong() || !lacking.empty());
  const bool makes_room = needs_room && std::exchange(selection.first_launch, UINT32_MAX) != UINT32_MAX;
  selection.more_blocks.insert(selection.more_blocks.end(), lacking.begin(), lacking.end());
  return makes_room || !lacking.empty();
}

}  // namespace

Examination examine(const Examined& examined) {
  const std::uint64_t block = examined.block.value_or(0);
  replay::Selection selection{.most_bytes = replay::usual_recording_bytes,
                              .first_block = block,
                              .last_block = block,
                              .small_launch_threads = threads_recorded_at_once};
  bool debug_build = !examined.starts_optimised;
  std::optional<Reading> reading;
  const auto record = [&] {
    reading.reset();
    reading.emplace(examined, examined.record(selection, debug_build));
  };
  record();
  if (examined.is_known_wrong && !reading->is_wrong() && std::exchange(debug_build, false)) record();
  for (unsigned count = 1; count < most_recordings && widen(selection, *reading); ++count) record();
  return std::move(*reading).conclude(debug_build);
}

result::Location task_function(const Submission& submission, std::string role) {
  const std::string source = submission.text.value_or("");
  const std::uint32_t line = result::line_of_function(source, submission.task->name);
  return {submission.task->file_name(), line, std::move(role), result::source_line(source, line)};
}

}  // namespace spanlab::emulated
