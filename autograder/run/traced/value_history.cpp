#include "run/traced/value_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "ptx/debug_info.hpp"
#include "run/traced/omissions.hpp"
#include "run/traced/range_fault.hpp"

namespace spanlab::traced {
namespace {

using replay::Act;
using replay::Decision;
using replay::Effect;
using replay::Index;
using replay::Opcode;
using replay::Value;
using Fault = RangeFault::Kind;

/// How much each kind of evidence speaks against a line. `mutant_sweep --histories` measures how well these choose.
namespace weight {
constexpr int bad_join = 300;
constexpr int skipped_while_holding = 200;  ///< the thread had a missing piece in hand, and skipped a join
constexpr int loop_of_missing_piece = 96;
constexpr int neighbours_write = 95;
constexpr int last_write = 90;
constexpr int missing_piece = 88;
constexpr int unread_input = 84;
constexpr int join = 80;
constexpr int skipped_at_edge = 76;
constexpr int repeated_launch = 74;
constexpr int unused_write = 72;
constexpr int idle_launch = 70;
constexpr int entered_at_edge = 62;
constexpr int fetch = 60;
constexpr int write = 58;
constexpr int skipped = 54;
constexpr int index = 52;
constexpr int launch = 40;
/// Added for what fetched an operand of the bad join.
constexpr int beside_bad_join = 24;
/// Taken off for the lines that computed a decision's condition.
constexpr int behind_decision = 14;
/// Taken off for each line that lies between a value and the fault.
constexpr int each_line_between = 3;
}  // namespace weight

constexpr std::size_t most_values = 4000;
constexpr std::size_t most_threads = 24;

class Inquiry {
 public:
  Inquiry(const replay::Replay& replay, const Wording& wording) : replay_(replay), wording_(wording) {}

  ValueHistory run(const WrongCell& wrong, const std::string& file, std::string_view source) && {
    const Value value = provenance_.values_at(replay_.end(), wrong.place, wrong.bytes).front();
    fault_ = range_fault_of(replay_, provenance_, wording_, value, wrong.expected_bits);
    if (value.kind == Value::Kind::written) blame(weight::last_write - (fault_.bad_join ? 30 : 0), value);
    if (fault_.bad_join) blame(weight::bad_join, *fault_.bad_join);
    pending_.emplace_back(fault_.bad_join.value_or(value), fault_.end);
    explore();
    if (!has_met_kernel_) blame_for_no_write(wrong);
    if (!has_met_input_) follow_conditions();
    if (fault_.kind == Fault::missing || fault_.kind == Fault::unknown) {
      blame_for_lost_input();
      for (const std::uint32_t line : idle_launch_lines(recording_, source)) {
        suspects_.add({{file, line, "this kernel was never launched"}, weight::idle_launch});
      }
    }
    return {suspects_.shown(), std::move(lacking_blocks_)};
  }

 private:
  [[nodiscard]] bool is_host(Act act) const { return recording_.steps.at(act.step).is_host(); }

  void blame(int weight, Act act, const std::string& deed) {
    observers::Location line = wording_.line(act.step);
    line.role = is_host(act) ? deed : wording_.thread(act) + " " + deed;
    suspects_.add({std::move(line), weight, act});
  }

  void blame(int weight, const Value& value) {
    const std::string made = wording_.value(provenance_.bits_of(value), value.bytes, value.place.memory);
    if (value.kind == Value::Kind::joined) {
      const auto operand = [&](unsigned row) {
        return wording_.value(replay_.result(value.act, row), value.bytes, replay::none);
      };
      blame(weight, value.act,
            fmt::format("{} {} and {}", value == fault_.bad_join ? "made the first bad join, of" : "joined",
                        operand(replay::left_row), operand(replay::right_row)));
    } else if (is_host(value.act)) {
      const bool is_fill = recording_.transfers[recording_.steps[value.act.step].site].kind == replay::Transfer::Kind::fill;
      blame(weight, value.act, fmt::format("a {} set {} to {}", is_fill ? "fill" : "copy", wording_.cell(value.place), made));
    } else {
      blame(weight, value.act, fmt::format("set {} to {}", wording_.cell(value.place), made));
    }
  }

  /// Goes back from the pending values, the nearest first.
  void explore() {
    for (; !pending_.empty() && visited_.size() < most_values; pending_.pop_front()) {
      const auto [value, end] = pending_.front();
      if (value.kind == Value::Kind::unwritten || !visited_.insert(value).second) continue;
      has_met_input_ |= value.kind == Value::Kind::written && recording_.memories[value.place.memory].is_input;
      const observers::Location line = wording_.line(value.act.step);
      const int lines_between = distances_.try_emplace({line.file, line.line}, distances_.size()).first->second;
      const int loss = lines_between * weight::each_line_between;
      const bool combines =
          !is_host(value.act) && replay_.site_of(value.act.step).opcode != Opcode::store && !is_idle_join(value);
      blame((combines ? weight::join : weight::write) - loss, value);
      if (!is_host(value.act)) examine_thread(value.act, loss);
      if (value.kind == Value::Kind::joined) {
        follow_operands(value, end, loss);
        continue;
      }
      follow(provenance_.trail_of(value), end, loss);
      if (!is_host(value.act)) blame_index(value.act, 0, weight::index - loss);
    }
  }

  [[nodiscard]] bool is_identity(Act join, unsigned row) const {
    return replay_.result(join, row) == replay_.result(join, replay::identity_row);
  }
  [[nodiscard]] bool is_idle_join(const Value& value) const {
    return value.kind == Value::Kind::joined && is_identity(value.act, replay::result_row);
  }

  void follow_operands(const Value& join, End end, int loss) {
    const replay::Trail left = provenance_.trail_of_source(join.act, replay::left_row);
    const replay::Trail right = provenance_.trail_of_source(join.act, replay::right_row);
    if (join == fault_.bad_join) {
      // The seam between the two is what is wrong.
      follow(left, fault_.kind == Fault::unknown ? End::both : End::right, -weight::beside_bad_join);
      follow(right, fault_.kind == Fault::unknown ? End::both : End::left, -weight::beside_bad_join);
      return;
    }
    if (end != End::right || is_identity(join.act, replay::right_row)) follow(left, end, loss);
    if (end != End::left || is_identity(join.act, replay::left_row)) follow(right, end, loss);
  }

  void follow(const replay::Trail& trail, End end, int loss) {
    for (const Value& source : trail.values) pending_.emplace_back(source, end);
    for (const Act act : trail.acts) {
      const replay::Site& site = replay_.site_of(act.step);
      if (!examined_sites_.insert(recording_.steps[act.step].site).second) continue;
      if (site.form == replay::Site::Form::shuffle) {
        blame(weight::fetch - loss, act, fmt::format("took the value of lane {}", replay_.result(act, site.result_count)));
        blame_index(act, 2, weight::index - loss);
      } else if (const std::optional<replay::Place> place = replay_.place_of(act)) {
        if (recording_.memories[place->memory].window == emulator::Window::local) continue;
        const std::string read = wording_.value(replay_.result(act), site.value_bytes, place->memory);
        blame(weight::fetch - loss, act, fmt::format("read {} from {}", read, wording_.cell(*place)));
        blame_index(act, 0, weight::index - loss);
      } else {
        blame(weight::index - loss, act, "computed a part of it");
      }
    }
  }

  /// Blames the nearest few other lines on a trail that leads to `act`.
  void blame_lines_behind(Act act, const replay::Trail& trail, int weight, const std::string& deed) {
    constexpr std::size_t most_lines = 3;
    std::set<std::uint32_t> lines{wording_.line(act.step).line};
    for (const Act earlier : trail.acts) {
      if (lines.size() > most_lines) return;
      if (!lines.insert(wording_.line(earlier.step).line).second) continue;
      blame(weight, earlier, fmt::format("{} on line {}", deed, wording_.line(act.step).line));
      weight -= weight::each_line_between;
    }
  }

  void blame_index(Act act, unsigned source, int weight) {
    if (!indexed_sites_.insert(recording_.steps[act.step].site).second) return;
    blame_lines_behind(act, provenance_.trail_of_source(act, source), weight, "worked out the index used");
  }

  void blame(int weight, const Decision& decision, bool for_entering = false) {
    const std::string rounds = fmt::format("{} round{}", decision.rounds, decision.rounds == 1 ? "" : "s");
    const std::string skipping = decision.leaves_loop ? "left this loop after " + rounds : "skipped what this guards";
    blame(weight, decision.act, for_entering ? "ran what this guards, unlike a lane beside it" : skipping);
    if (weight - weight::behind_decision < weight::launch) return;
    blame_lines_behind(decision.act, provenance_.trail_of_guard(decision.act),
                       std::min(weight, weight::join) - weight::behind_decision, "worked out the test");
  }

  /// Looks at what a thread decided on its way to an act, and at its launch.
  void examine_thread(Act act, int loss) {
    has_met_kernel_ = true;
    const replay::Block& block = replay_.block_of(act.step);
    if (examined_launches_.insert(block.launch).second) blame_launch(block.launch, loss);
    if (!block.is_selected()) {
      const replay::BlockName name{block.launch, block.number};
      if (std::ranges::count(lacking_blocks_, name) == 0) lacking_blocks_.push_back(name);
      return;
    }
    if (threads_.size() >= most_threads || !threads_.emplace(recording_.steps[act.step].warp, act.lane).second) return;
    const std::optional<Index> held = last_step_with_missing_piece(act);
    std::optional<Decision> skipped_while_holding;
    for (const Decision& decision : decisions_before(replay_, act)) {
      if (conditions_.size() < 2) conditions_.push_back(decision.act);
      weigh(decision, loss);
      const bool skips_join = effect_of(recording_.code, decision.skipped) == Effect::joins;
      if (held && decision.act.step > *held && skips_join) skipped_while_holding = decision;
    }
    if (skipped_while_holding) blame(weight::skipped_while_holding - loss, *skipped_while_holding);
  }

  void weigh(const Decision& decision, int loss) {
    const Effect skipped = effect_of(recording_.code, decision.skipped);
    if (fault_.kind == Fault::swapped) return;
    if (fault_.kind != Fault::missing && decision.is_at_edge &&
        effect_of(recording_.code, decision.entered) != Effect::nothing) {
      blame(weight::entered_at_edge + (fault_.kind == Fault::surplus ? weight::behind_decision : 0) - loss, decision, true);
    }
    if (skipped == Effect::nothing || (fault_.kind == Fault::surplus && !decision.leaves_loop)) return;
    const bool is_loop_of_piece = decision.leaves_loop && fault_.holder &&
                                  decision.skipped.holds(recording_.steps[fault_.holder->step].site);
    // A loop that made no round at all has no line on the value's way that would point to it.
    const bool is_close = decision.leaves_loop ? decision.rounds == 0 : decision.is_at_edge;
    const int weight = is_close ? weight::skipped_at_edge : weight::skipped + static_cast<int>(skipped) * 3;
    blame((is_loop_of_piece ? weight::loop_of_missing_piece : weight) - loss, decision);
  }

  [[nodiscard]] std::optional<Index> last_step_with_missing_piece(Act act) const {
    std::optional<Index> last;
    for (const Index index : replay_.steps_of(recording_.steps[act.step].warp)) {
      const replay::Step& step = recording_.steps[index];
      if (index >= act.step || fault_.kind != Fault::missing) break;
      if (step.first_row == replay::none || !emulator::contains(step.lanes, act.lane)) continue;
      const bool is_new = replay_.site_of(index).form == replay::Site::Form::other;
      if (is_new && fault_.is_missing(wording_.range_of(replay_.result({index, act.lane})))) last = index;
    }
    return last;
  }

  void blame_launch(Index index, int loss) {
    const replay::Launch& launch = recording_.launches.at(index);
    const auto count = std::ranges::count_if(
        recording_.launches, [&](const replay::Launch& other) { return same_place(other.call, launch.call); });
    observers::Location line = launch.call;
    const std::uint64_t blocks = launch.grid.count();
    line.role = fmt::format("launch {} had {} block{} of {} threads", index + 1, blocks, blocks == 1 ? "" : "s",
                            launch.block.count());
    if (count > 1) line.role = fmt::format("this line made {} launches", count);
    // A loop in host code leaves no steps, so its launches stand for it.
    const bool matters = count > 1 || !fault_.bad_join;
    const int weight = count > 1 ? weight::repeated_launch : weight::launch + (matters ? 20 : 0);
    suspects_.add({std::move(line), weight - loss, {launch.first_step - 1}});
  }

  /// No kernel had a part in the value.
  void blame_for_no_write(const WrongCell& wrong) {
    if (const auto neighbour = written_neighbour(replay_, wrong.place, wrong.bytes)) {
      const auto [place, writer] = *neighbour;
      blame(weight::neighbours_write, writer,
            fmt::format("wrote {}, but no thread wrote {}", wording_.cell(place), wording_.cell(wrong.place)));
      examine_thread(writer, 0);
      blame_index(writer, 0, weight::fetch);
    }
    for (const Decision& decision : decisions_against_unused_writes(replay_)) {
      blame(weight::unused_write, decision.act, "skipped a write here, as all threads did");
      examine_thread(decision.act, weight::each_line_between);
    }
    for (Index launch = 0; launch < recording_.launches.size(); ++launch) blame_launch(launch, 0);
    // What the first thread of the last launch did shows how far the work got.
    for (Index warp = static_cast<Index>(recording_.warps.size()); warp-- > 0;) {
      if (recording_.warps[warp].number != 0 || replay_.steps_of(warp).empty()) continue;
      examine_thread({replay_.steps_of(warp).back(), 0}, weight::each_line_between);
      break;
    }
  }

  /// The value owes nothing to the inputs, as when a flag is set or is not. Then the last conditions made it.
  void follow_conditions() {
    for (const Act condition : std::vector(conditions_)) follow(provenance_.trail_of_guard(condition), End::both, -10);
    explore();
  }

  void blame_for_lost_input() {
    if (fault_.holder) {
      blame(weight::missing_piece, *fault_.holder,
            fmt::format("had the missing {} here", grading::indices(fault_.piece.begin, fault_.piece.end)));
      const Index warp = recording_.steps[fault_.holder->step].warp;
      examine_thread({replay_.steps_of(warp).back(), fault_.holder->lane}, 2 * weight::each_line_between);
    } else if (const std::optional<UnreadInput> unread = first_unread_input(replay_)) {
      const Act reader = unread->neighbours_reader;
      blame(weight::unread_input, reader,
            fmt::format("read beside {}, but nothing read that", wording_.cell(unread->place)));
      if (is_host(reader)) return;
      examine_thread({replay_.steps_of(recording_.steps[reader.step].warp).back(), reader.lane}, 0);
      blame_lines_behind(reader, provenance_.trail_of_source(reader, 0), weight::fetch, "worked out the index used");
    }
  }

  const replay::Replay& replay_;
  const replay::Recording& recording_ = replay_.recording();
  const Wording& wording_;
  replay::Provenance provenance_{replay_};
  RangeFault fault_;
  Suspects suspects_;
  std::vector<replay::BlockName> lacking_blocks_;

  std::deque<std::pair<Value, End>> pending_;
  std::set<Value> visited_;
  std::map<std::pair<std::string, std::uint32_t>, int> distances_;  ///< by line: how many others were met before it
  std::set<Index> examined_sites_;
  std::set<Index> indexed_sites_;
  std::set<Index> examined_launches_;
  std::set<std::pair<Index, unsigned>> threads_;  ///< those examined, by warp and lane
  std::vector<Act> conditions_;                   ///< the first decisions that were met
  bool has_met_kernel_ = false;
  bool has_met_input_ = false;
};

}  // namespace

ValueHistory history_of(const replay::Replay& replay, const Wording& wording, const WrongCell& wrong,
                        const std::string& file, std::string_view source) {
  return Inquiry(replay, wording).run(wrong, file, source);
}

}  // namespace spanlab::traced
