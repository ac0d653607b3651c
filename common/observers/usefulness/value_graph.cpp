#include "observers/usefulness/value_graph.hpp"

#include <algorithm>
#include <iterator>

namespace spanlab::observers {

std::uint32_t ValueGraph::begin_launch(std::uint64_t blocks, emulator::StreamId stream, std::uint64_t occupancy) {
  launches_.push_back({blocks_, stream, occupancy});
  blocks_ += static_cast<std::uint32_t>(blocks);
  return launches_.back().first_block;
}

std::vector<Event> ValueGraph::events_behind(std::span<const Value> results) const {
  std::vector<bool> is_needed(sources_.size());
  for (const Value result : results) is_needed[result] = true;
  for (std::size_t value = sources_.size(); value-- > 0;) {
    if (!is_needed[value]) continue;
    is_needed[sources_[value].first] = true;
    is_needed[sources_[value].second] = true;
  }
  std::vector<Event> needed;
  std::ranges::copy_if(events_, std::back_inserter(needed), [&](const Event& event) { return is_needed[event.value]; });
  return needed;
}

}  // namespace spanlab::observers
