#include "run/traced/value_history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "run/traced/idle_code.hpp"
#include "run/traced/omissions.hpp"
#include "run/traced/range_fault.hpp"
#include "run/traced/weights.hpp"

namespace spanlab::traced {
namespace {

using replay::Act;
using replay::Decision;
using replay::Effect;
using replay::Index;
using replay::Opcode;
using replay::Value;
using Fault = RangeFault::Kind;

constexpr std::size_t most_values = 4000;
constexpr std::size_t most_threads = 24;

class Inquiry {
 public:
  Inquiry(const replay::Replay& replay, const Wording& wording) : replay_(replay), wording_(wording) {}

  ValueHistory run(const WrongCell& wrong, const std::string& file, std::string_view source) && {
    const Value value = provenance_.values_at(replay_.end(), wrong.place, wrong.bytes).front();
    fault_ = range_fault_of(replay_, provenance_, wording_, value, wrong.expected_bits);
    if (fault_.bad_join) suspects_.add_join(weight::bad_join, *fault_.bad_join, "made the first bad join, of");
    suspects_.add(fault_.bad_join ? weight::write : weight::last_write, value);
    pending_.emplace_back(fault_.bad_join.value_or(value), fault_.end);
    explore();
    if (!has_met_kernel_) blame_for_no_write(wrong);
    if (!has_met_input_) follow_conditions();
    if (fault_.kind == Fault::missing || fault_.kind == Fault::unknown) {
      blame_for_lost_input();
      for (const Act act : acts_without_effect(replay_))
        suspects_.add(weight::no_effect, act, "ran this line, which has no effect");
      for (const std::uint32_t line : idle_launch_lines(recording_, source)) {
        suspects_.add({{file, line, "this line launched nothing"}, weight::idle_launch});
      }
    }
    if (fault_.kind != Fault::swapped) {
      for (const auto& [decision, loss] : decisions_) weigh(decision, loss);
    }
    return {suspects_.shown(), std::move(lacking_blocks_)};
  }

 private:
  [[nodiscard]] bool is_host(Act act) const { return recording_.steps.at(act.step).is_host(); }

  /// Goes back from the pending values, the nearest first.
  void explore() {
    for (; !pending_.empty() && visited_.size() < most_values; pending_.pop_front()) {
      const auto [value, end] = pending_.front();
      if (value.kind == Value::Kind::unwritten || !visited_.insert(value).second) continue;
      has_met_input_ |= value.kind == Value::Kind::written && recording_.memories[value.place.memory].is_input;
      const observers::Location line = wording_.line(value.act.step);
      const auto distance = distances_.try_emplace({line.file, line.line}, distances_.size()).first;
      const int loss = distance->second * weight::each_line_between;
      const bool combines =
          !is_host(value.act) && replay_.site_of(value.act.step).opcode != Opcode::store && !is_idle_join(value);
      suspects_.add((combines ? weight::join : weight::write) - loss, value);
      if (combines && joining_sites_.insert(recording_.steps[value.act.step].site).second) {
        joins_.emplace_back(value.act, weight::join - loss);
      }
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
    return value.kind == Value::Kind::joined && is_identity(value.act, replay::left_row) &&
           is_identity(value.act, replay::right_row);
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
        suspects_.add(weight::fetch - loss, act,
                      fmt::format("took the value of lane {}", replay_.result(act, site.result_count)));
        blame_index(act, 2, weight::index - loss);
      } else if (const std::optional<replay::Place> place = replay_.place_of(act)) {
        if (recording_.memories[place->memory].window == emulator::Window::local) continue;
        const std::string read = wording_.value(replay_.result(act), site.value_bytes, place->memory);
        suspects_.add(weight::fetch - loss, act, fmt::format("read {} from {}", read, wording_.cell(*place)));
        blame_index(act, 0, weight::index - loss);
      } else {
        suspects_.add(weight::index - std::max(loss, 0), act, "computed something that it depends on");
      }
    }
  }

  void blame_index(Act act, unsigned source, int weight) {
    if (!indexed_sites_.insert(recording_.steps[act.step].site).second) return;
    suspects_.add_index(weight, act, source);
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
      decisions_.emplace_back(decision, loss);
      const bool skips_join = effect_of(recording_.code, decision.skipped) == Effect::joins;
      if (held && decision.act.step > *held && skips_join) skipped_while_holding = decision;
    }
    if (skipped_while_holding) suspects_.add_skip(weight::skipped_while_holding - loss, *skipped_while_holding);
  }

  void examine_whole_thread(Act act, int loss) {
    examine_thread({replay_.steps_of(recording_.steps[act.step].warp).back(), act.lane}, loss);
  }

  /// Returns the weight of the heaviest join that a loop holds, if the loop's line adds anything to the join's.
  [[nodiscard]] int weight_of_loop(const Decision& exit) const {
    int heaviest = 0;
    for (const auto& [join, weight] : joins_) {
      if (!lies_in(recording_.code, recording_.steps[join.step].site, exit.skipped)) continue;
      if (join == joins_.front().first && fault_.kind == Fault::missing) return weight::loop_of_last_join;
      const bool is_in_called_function = wording_.line(join.step).line < wording_.line(exit.act.step).line;
      if (is_in_called_function) heaviest = std::max(heaviest, weight - weight::each_line_between);
    }
    return heaviest;
  }

  /// A `break` or a `return` also leaves a loop, but stands on another line than the jump back.
  [[nodiscard]] bool is_loops_own_test(const Decision& decision) const {
    return decision.leaves_loop &&
           recording_.code.sites.at(decision.skipped.end - 1).line == replay_.site_of(decision.act.step).line;
  }

  void weigh(const Decision& decision, int loss) {
    const bool has_surplus = fault_.kind == Fault::surplus;
    if (fault_.kind != Fault::missing && decision.is_at_edge &&
        effect_of(recording_.code, decision.entered) != Effect::nothing) {
      suspects_.add_entry((has_surplus ? weight::skipped_at_edge : weight::entered_at_edge) - loss, decision);
    }
    const Effect skipped = effect_of(recording_.code, decision.skipped);
    if (skipped == Effect::nothing || (has_surplus && !decision.leaves_loop)) return;
    // A loop that made no round at all has no line on the value's way that would point to it.
    const bool ends_loop = is_loops_own_test(decision);
    const bool was_close = ends_loop ? decision.rounds == 0 : decision.is_at_edge;
    const int usual = skipped == Effect::joins ? weight::skipped_join : weight::skipped;
    const int weight = (was_close ? weight::skipped_at_edge : usual) - loss;
    suspects_.add_skip(ends_loop ? std::max(weight, weight_of_loop(decision)) : weight, decision);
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
    const auto count = std::ranges::count_if(recording_.launches, [&](const replay::Launch& other) {
      return other.kernel == launch.kernel && same_place(other.call, launch.call);
    });
    observers::Location line = launch.call;
    const std::uint64_t blocks = launch.grid.count();
    line.role = fmt::format("launch {} had {} block{} of {} threads", index + 1, blocks, blocks == 1 ? "" : "s",
                            launch.block.count());
    if (count > 1) line.role = fmt::format("this line made {} launches", count);
    // A loop in host code leaves no steps, so its launches stand for it.
    const int weight = count > 1 ? weight::repeated_launch : weight::launch;
    suspects_.add({std::move(line), weight - loss});
  }

  /// No kernel had a part in the value.
  void blame_for_no_write(const WrongCell& wrong) {
    if (const auto neighbour = written_neighbour(replay_, wrong.place, wrong.bytes)) {
      const auto [place, writer] = *neighbour;
      suspects_.add(weight::neighbours_write, writer,
                    fmt::format("wrote {}, but no thread wrote {}", wording_.cell(place), wording_.cell(wrong.place)));
      examine_thread(writer, 0);
      blame_index(writer, 0, weight::fetch);
    }
    for (const Decision& decision : decisions_against_unused_writes(replay_)) {
      suspects_.add(weight::unused_write, decision.act, "skipped a write here, as all threads did");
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
    for (const Act condition : std::vector(conditions_))
      follow(provenance_.trail_of_guard(condition), End::both, -weight::behind_decision);
    explore();
  }

  /// Blames the first test after an act, in the order of the code, at which its thread skipped a join.
  void blame_next_skipped_join(Act act) {
    const auto site_of = [&](const Decision& it) { return recording_.steps[it.act.step].site; };
    const Act last{replay_.steps_of(recording_.steps[act.step].warp).back(), act.lane};
    std::vector<Decision> later = decisions_before(replay_, last);
    std::erase_if(later, [&](const Decision& it) {
      return site_of(it) < recording_.steps[act.step].site || effect_of(recording_.code, it.skipped) != Effect::joins;
    });
    if (!later.empty()) suspects_.add_skip(weight::skipped_after_piece, std::ranges::min(later, {}, site_of));
  }

  void blame_for_lost_input() {
    if (fault_.holder) {
      const bool was_joined = replay_.site_of(fault_.holder->step).opcode == Opcode::application;
      suspects_.add(was_joined ? weight::missing_piece : weight::missing_element, *fault_.holder,
                    fmt::format("had the missing {} here", grading::indices(fault_.piece.begin, fault_.piece.end)));
      if (!was_joined && fault_.join_before_gap) {
        suspects_.add(weight::join_before_gap, *fault_.join_before_gap,
                      fmt::format("joined element {}, the last before the gap", fault_.missing.begin - 1));
        examine_whole_thread(*fault_.join_before_gap, 0);
      }
      blame_next_skipped_join(*fault_.holder);
      examine_whole_thread(*fault_.holder, 3 * weight::each_line_between);
    } else if (const std::optional<UnreadInput> unread = first_unread_input(replay_)) {
      const Act reader = unread->neighbours_reader;
      suspects_.add(weight::unread_input, reader,
                    fmt::format("read beside {}, but nothing read that", wording_.cell(unread->place)));
      if (is_host(reader)) return;
      examine_whole_thread(reader, 0);
      suspects_.add_index(weight::fetch, reader, 0);
    }
  }

  const replay::Replay& replay_;
  const replay::Recording& recording_ = replay_.recording();
  const Wording& wording_;
  replay::Provenance provenance_{replay_};
  RangeFault fault_;
  Suspects suspects_{replay_, provenance_, wording_};
  std::vector<replay::BlockName> lacking_blocks_;

  std::deque<std::pair<Value, End>> pending_;
  std::set<Value> visited_;
  std::map<std::pair<std::string, std::uint32_t>, int> distances_;  ///< by line: how many others were met before it
  std::vector<std::pair<Act, int>> joins_;                          ///< the nearest at each site, with its weight
  std::vector<std::pair<Decision, int>> decisions_;                 ///< with the weight that their distance costs them
  std::set<Index> joining_sites_;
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
