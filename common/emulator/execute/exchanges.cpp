// Shuffles, votes, matches, warp reductions and __syncwarp. Lanes wait until all those in their mask have arrived, at
// an instruction of the same kind with the same mask, or have exited.
#include <algorithm>

#include "emulator/execute/machine.hpp"
#include "emulator/words.hpp"

namespace spanlab::emulator {
namespace {

using enum ExchangeOp;
using LaneWords = PerLane<std::uint32_t>;

/// What a lane gets from one that takes no part.
constexpr std::uint32_t absent_value = 0xcdcdcdcd;

struct Operands {
  LaneWords low{};
  LaneWords high{};  ///< of a 64-bit match
  LaneWords lane{};
  LaneWords clamp{};
  LaneMask votes = 0;
};

struct Results {
  LaneWords words{};
  LaneMask first_predicate = 0;
  LaneMask second_predicate = 0;
};

LaneMask lanes_equal_to(const LaneWords& words, std::uint32_t value) {
  return where_equal(Words::load(words.data()), value);
}

/// The candidates whose partners are all candidates with the same mask.
LaneMask complete_groups(const Warp& warp, LaneMask candidates) {
  LaneMask complete = 0;
  for (LaneMask rest = candidates; rest != 0;) {
    const LaneMask named = warp.members[first_lane(rest)];
    const LaneMask group = candidates & lanes_equal_to(warp.members, named);
    if ((named & warp.alive & ~group) == 0) complete |= group;
    rest &= ~group;
  }
  return complete;
}

void gather(const Warp& warp, const Path& part, Operands& operands) {
  const Registers registers = warp.registers(*part.context);
  const std::span<const Slot> sources = part.site().instruction().sources();
  if (sources.size() < 2) return;
  if (sources[1].bytes == 0) {
    operands.votes |= registers.predicate(sources[1]) & part.lanes;
  } else if (sources[1].bytes == sizeof(std::uint64_t)) {
    for (const unsigned lane : EachLane{part.lanes}) {
      operands.low[lane] = static_cast<std::uint32_t>(registers.get(sources[1], lane));
      operands.high[lane] = static_cast<std::uint32_t>(registers.get(sources[1], lane) >> 32);
    }
  } else {
    assign_lanes(operands.low.data(), registers.row<std::uint32_t>(sources[1]), part.lanes);
  }
  if (sources.size() < 4) return;
  assign_lanes(operands.lane.data(), registers.row<std::uint32_t>(sources[2]), part.lanes);
  assign_lanes(operands.clamp.data(), registers.row<std::uint32_t>(sources[3]), part.lanes);
}

/// The lane arithmetic is that of `shfl.sync` in the PTX ISA.
template <ExchangeOp op>
void shuffle(Exchange& exchange, const Operands& operands, Results& results) {
  constexpr int lane_field = 31;
  constexpr int segment_shift = 8;
  PerLane<int> sources;
  LaneMask in_range = 0;
  for (unsigned index = 0; index < warp_size; ++index) {
    const auto lane = static_cast<int>(index);
    const int distance = static_cast<int>(operands.lane[index]) & lane_field;
    const int segment = static_cast<int>(operands.clamp[index] >> segment_shift) & lane_field;
    const int bound = (lane & segment) | (static_cast<int>(operands.clamp[index]) & lane_field & ~segment);
    int source = (lane & segment) | (distance & ~segment);
    if constexpr (op == shuffle_up) source = lane - distance;
    if constexpr (op == shuffle_down) source = lane + distance;
    if constexpr (op == shuffle_xor) source = lane ^ distance;
    const bool is_valid = op == shuffle_up ? source >= bound : source <= bound;
    sources[index] = is_valid ? source : lane;
    in_range |= lane_bits[index] & (is_valid ? all_lanes : 0);
  }
  results.second_predicate = in_range;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    exchange.source[lane] = static_cast<std::uint8_t>(sources[lane]);
    results.words[lane] = operands.low[static_cast<unsigned>(sources[lane])];
  }
  if (exchange.lanes == all_lanes && lanes_equal_to(exchange.warp.members, all_lanes) == all_lanes) return;
  for (const unsigned lane : EachLane{exchange.lanes}) {
    if (contains(exchange.warp.members[lane] & exchange.lanes, exchange.source[lane])) continue;
    exchange.reads_absent_lane |= lane_bit(lane);
    results.words[lane] = absent_value;
  }
}

std::uint32_t combine(ExchangeOp op, std::uint32_t a, std::uint32_t b) {
  const bool a_is_lower = static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b);
  switch (op) {
    case min_signed: return a_is_lower ? a : b;
    case max_signed: return a_is_lower ? b : a;
    case min_unsigned: return std::min(a, b);
    case max_unsigned: return std::max(a, b);
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    default: return a + b;
  }
}

/// Everything but a shuffle, for one group of lanes that share a mask.
void decide(ExchangeOp op, LaneMask group, const Operands& operands, Results& results) {
  const auto matches = [&](unsigned lane) {
    return group & lanes_equal_to(operands.low, operands.low[lane]) &
           lanes_equal_to(operands.high, operands.high[lane]);
  };
  const LaneMask votes = operands.votes & group;
  const unsigned leader = first_lane(group);
  std::uint32_t word = votes;
  switch (op) {
    case vote_all: results.first_predicate |= votes == group ? group : 0; return;
    case vote_any: results.first_predicate |= votes != 0 ? group : 0; return;
    case vote_uniform: results.first_predicate |= votes == 0 || votes == group ? group : 0; return;
    case match_any:
      for (const unsigned lane : EachLane{group}) results.words[lane] = matches(lane);
      return;
    case match_all:
      word = matches(leader) == group ? group : 0;
      results.second_predicate |= word;
      break;
    case elect:
      word = leader;
      results.second_predicate |= lane_bit(leader);
      break;
    case ballot: break;
    default:
      word = operands.low[leader];
      for (const unsigned lane : EachLane{group & ~lane_bit(leader)}) word = combine(op, word, operands.low[lane]);
  }
  for (const unsigned lane : EachLane{group}) results.words[lane] = word;
}

Results compute(Exchange& exchange) {
  Operands operands;
  for (const Path& part : exchange.parts) gather(exchange.warp, part, operands);
  Results results;
  switch (exchange.op) {
    case shuffle_up: shuffle<shuffle_up>(exchange, operands, results); break;
    case shuffle_down: shuffle<shuffle_down>(exchange, operands, results); break;
    case shuffle_xor: shuffle<shuffle_xor>(exchange, operands, results); break;
    case shuffle_index: shuffle<shuffle_index>(exchange, operands, results); break;
    default:
      for (LaneMask rest = exchange.lanes; rest != 0;) {
        const LaneMask group = exchange.warp.members[first_lane(rest)] & exchange.lanes;
        decide(exchange.op, group, operands, results);
        rest &= ~group;
      }
  }
  return results;
}

void perform(const Machine& machine, const Warp& warp, std::span<const Path> parts, LaneMask lanes) {
  Exchange exchange{warp, parts.front().site().instruction().exchange, parts, lanes};
  if (exchange.op == whole_warp) {
    const auto is_beside_first = [&](const Path& part) { return part.site() == parts.front().site(); };
    if (lanes == all_lanes && std::ranges::all_of(parts, is_beside_first)) return;
    machine.notify(&Observer::on_incomplete_warp, warp, parts.front());
    throw Halt{Outcome::stuck};
  }
  if (exchange.op == sync) {
    machine.notify<&Observer::on_exchange>(exchange);
    return;
  }
  const Results results = compute(exchange);
  machine.notify<&Observer::on_exchange>(exchange);
  for (const Path& part : parts) {
    const Registers registers = warp.registers(*part.context);
    const std::span<const Slot> slots = part.site().instruction().results();
    if (slots[0].bank == Bank::predicate) {
      registers.set_predicate(slots[0], results.first_predicate, part.lanes);
    } else {
      assign_lanes(registers.row<std::uint32_t>(slots[0]), results.words.data(), part.lanes);
    }
    if (slots.size() > 1) registers.set_predicate(slots[1], results.second_predicate, part.lanes);
  }
}

bool waits_for(const Path& path, ExchangeOp op) {
  return path.state == Path::State::at_exchange && path.site().instruction().exchange == op;
}

/// False if no group that waits for `op` is complete.
bool complete_exchange(const Machine& machine, Warp& warp, ExchangeOp op) {
  LaneMask waiting = 0;
  for (const Path& path : warp.paths) waiting |= waits_for(path, op) ? path.lanes : 0;
  const LaneMask lanes = complete_groups(warp, waiting);
  if (lanes == 0) return false;

  std::vector<Path> parts;
  for (Path& path : warp.paths) {
    if ((path.lanes & lanes) == 0) continue;
    parts.push_back({path.context, path.pc, path.lanes & lanes});
    path.lanes &= ~lanes;
  }
  std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
  perform(machine, warp, parts, lanes);
  for (const Path& part : parts) warp.paths.push_back({part.context, part.pc + 1, part.lanes});
  return true;
}

}  // namespace

bool try_exchange(Machine& machine, Warp& warp, const Registers& registers) {
  const Path& path = warp.running;
  const auto* named = registers.row<LaneMask>(path.site().instruction().sources()[0]);
  assign_lanes(warp.members.data(), named, path.lanes);
  const LaneMask left_out = path.lanes & where_equal(Words::load(named) & Words::load(lane_bits.data()), 0);
  if (left_out != 0) {
    machine.notify(&Observer::on_lane_outside_mask, warp, first_lane(left_out));
    throw Halt{Outcome::stuck};
  }
  if (complete_groups(warp, path.lanes) != path.lanes) return false;
  perform(machine, warp, std::span(&path, 1), path.lanes);
  return true;
}

void complete_exchanges(Machine& machine, Warp& warp) {
  for (std::size_t index = 0; index < warp.paths.size();) {
    const Path& path = warp.paths[index];
    const bool completed =
        path.state == Path::State::at_exchange && complete_exchange(machine, warp, path.site().instruction().exchange);
    index = completed ? 0 : index + 1;
  }
}

}  // namespace spanlab::emulator
