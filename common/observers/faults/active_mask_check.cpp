// __activemask() gives the lanes that happen to run together, which may be any part of those that took a branch. Code
// is right if it works for any such part: it looks at the mask to pick a leader, and adds the parts up with an atomic.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "emulator/decode/passes.hpp"
#include "observers/faults/faults.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

/// Cooperative groups and libcu++ know what they are doing. Their own line then lies between the intrinsic's and the
/// user's.
bool is_users_call(Site site) {
  const Context& context = *site.context;
  const std::vector<ptx::SourceLine>& lines = context.function->origins[site.instruction().origin];
  return std::ranges::any_of(std::span(lines).first(std::min<std::size_t>(lines.size(), 2)),
                             [&](ptx::SourceLine line) { return !context.program->place(line).in_library; });
}

/// Reads a function once from top to bottom, and notes what becomes of one __activemask().
class MaskUses {
 public:
  explicit MaskUses(Site site) : function_(*site.context->function) {
    for (std::uint32_t pc = 0; pc < function_.code.size(); ++pc) {
      const Instruction& instruction = function_.code[pc];
      if (pc == site.pc) has_atomic_ = false;
      const Content result = pc == site.pc ? Content{.is_mask = true, .depends_on_mask = true} : read(instruction);
      for_each_definition(function_, instruction, [&](Slot slot) { rows_[{slot.bank, slot.offset}] = result; });
    }
  }

  [[nodiscard]] bool assume_all_lanes() const {
    return !leaves_sight_ && ((has_fixed_partners_ && !is_examined_) || (is_stored_ && !has_atomic_));
  }

 private:
  struct Content {
    bool is_mask = false;   ///< or a ballot under it
    bool is_count = false;  ///< of its lanes
    bool depends_on_mask = false;
    bool points_to_local = false;
  };

  template <class Slots>
  [[nodiscard]] Content any_of(const Slots& slots) const {
    Content any;
    for (const Slot slot : slots) {
      const auto row = rows_.find({slot.bank, slot.offset});
      if (row == rows_.end()) continue;
      any.is_mask |= row->second.is_mask;
      any.is_count |= row->second.is_count;
      any.depends_on_mask |= row->second.depends_on_mask;
      any.points_to_local |= row->second.points_to_local;
    }
    return any;
  }

  /// Returns what the instruction's results hold.
  Content read(const Instruction& instruction) {
    const std::span<const Slot> sources = instruction.sources();
    Content content = any_of(sources);
    switch (instruction.opcode) {
      case Opcode::compute: return instruction.is_copy ? content : read_computation(instruction, content);
      case Opcode::local_address: return {.points_to_local = true};
      case Opcode::exchange: return any_of(sources.first(1)).is_mask ? read_exchange(instruction) : Content{};
      case Opcode::atomic: has_atomic_ = true; break;
      case Opcode::store:
        if (any_of(sources.subspan(1)).depends_on_mask) {
          (content.points_to_local || !function_.declaration->is_kernel ? leaves_sight_ : is_stored_) = true;
        }
        break;
      case Opcode::call:
        has_atomic_ = true;
        leaves_sight_ |= any_of(function_.calls[instruction.target].arguments).depends_on_mask;
        break;
      case Opcode::ret: leaves_sight_ |= any_of(function_.results).depends_on_mask; break;
      default: break;
    }
    return {};
  }

  /// To count the lanes says nothing of which they are, unless the count is then tested, as for a whole warp.
  Content read_computation(const Instruction& instruction, Content content) {
    const bool counts = instruction.operands.flow == Flow::counted;
    const bool tests_count = content.is_count && instruction.results()[0].bank == Bank::predicate &&
                             !std::ranges::all_of(instruction.sources(), is_register);
    is_examined_ |= (content.is_mask && !counts) || tests_count;
    content.is_count = content.is_mask && counts;
    content.is_mask = false;
    return content;
  }

  Content read_exchange(const Instruction& exchange) {
    switch (exchange.exchange) {
      case ExchangeOp::match_any:
      case ExchangeOp::match_all:
      case ExchangeOp::elect: is_examined_ = true; return {};
      case ExchangeOp::vote_all:
      case ExchangeOp::vote_any:
      case ExchangeOp::vote_uniform: return {};
      case ExchangeOp::shuffle_index: has_fixed_partners_ |= !is_register(exchange.sources()[2]); return {};
      default:
        has_fixed_partners_ = true;
        return {.is_mask = exchange.exchange == ExchangeOp::ballot, .depends_on_mask = !is_shuffle(exchange.exchange)};
    }
  }

  const Function& function_;
  std::map<std::pair<Bank, std::uint32_t>, Content> rows_;
  bool has_fixed_partners_ = false;  ///< an exchange under the mask needs particular lanes, or all of them
  bool is_examined_ = false;
  bool is_stored_ = false;  ///< the mask, or a count or a sum over its lanes
  bool has_atomic_ = false;
  bool leaves_sight_ = false;
};

class ActiveMaskCheck : public Observer {
 public:
  explicit ActiveMaskCheck(FindingList& findings) : findings_(findings) {}

  void on_active_mask(const Warp& warp, LaneMask lanes) override {
    const Site site = warp.running.site();
    if (lanes == warp.alive || !judged_.emplace(site.context->function, site.pc).second) return;
    if (!is_users_call(site) || !MaskUses(site).assume_all_lanes()) return;
    findings_.add({Kind::warp_mask,
                   Severity::warning,
                   "__activemask() is taken for the set of lanes in a branch " + whereabouts(*warp.block),
                   {location_of(site, fmt::format("warp {} got {}", warp.index, lanes_name(lanes)))},
                   "It gives only the lanes that happen to run together at that moment. On a GPU those are often all "
                   "that took the branch, but they may come in several groups. Make the mask before the branch, with "
                   "__ballot_sync(0xffffffff, condition). Lecture 4, \"Shuffles\"."});
  }

 private:
  FindingList& findings_;
  std::set<std::pair<const Function*, std::uint32_t>> judged_;
};

}  // namespace

std::unique_ptr<Observer> make_active_mask_check(FindingList& findings) {
  return std::make_unique<ActiveMaskCheck>(findings);
}

}  // namespace spanlab::observers
