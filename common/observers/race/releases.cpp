#include "observers/race/releases.hpp"

#include <algorithm>

#include "emulator/compute/computation.hpp"

namespace spanlab::observers {

using namespace emulator;

void Releases::clear() {
  if (nodes_.size() == 1) return;
  nodes_.resize(1);
  partial_syncs_.clear();
  searches_ = {};
}

Knowledge Releases::append(const Node& added) {
  constexpr std::size_t max_nodes = std::size_t{1} << (32 - lane_field_bits);
  if (nodes_.size() == max_nodes) throw Unsupported("checking races in a launch with this many fences");
  nodes_.push_back(added);
  return static_cast<Knowledge>((nodes_.size() - 1) << lane_field_bits) | every_lane;
}

Knowledge Releases::add(const Release& release, const PerLane<Time>* lanes_synced) {
  if (lanes_synced == nullptr) return append({release});
  partial_syncs_.push_back(*lanes_synced);
  return append({release, 0, static_cast<std::uint32_t>(partial_syncs_.size())});
}

Knowledge Releases::join(Knowledge a, Knowledge b) {
  if (a < b) std::swap(a, b);
  // A spin joins the same things again and again, and so do the lanes of a warp.
  if (b == 0 || a == b || node(a).release.acquired == b || node(a).also == b) return a;
  const Node& last = nodes_.back();
  if (last.release.lanes == 0 && last.release.acquired == a && last.also == b) {
    return static_cast<Knowledge>((nodes_.size() - 1) << lane_field_bits) | every_lane;
  }
  return append({{.time = std::max(node(a).release.time, node(b).release.time), .acquired = a}, b});
}

bool Releases::covers_alone(Knowledge knowledge, const Stamp& access) const {
  const Node& found = node(knowledge);
  const Release& release = found.release;
  if (release.lanes == 0 || release.block != access.block) return false;
  if (release.is_instant) return access.time + 1 == release.time;
  if (access.time < release.block_synced) return true;
  if (access.thread / warp_size != release.warp) return false;
  const unsigned lane = access.thread % warp_size;
  const Knowledge share = knowledge & lane_field;
  const bool is_own = share == every_lane ? contains(release.lanes, lane) : share == lane;
  return access.time < (is_own ? release.time : release.warp_synced) ||
         (found.partial_sync != 0 && access.time < partial_syncs_[found.partial_sync - 1][lane]);
}

Releases::Search& Releases::search_from(Knowledge root) {
  for (Search& known : searches_) {
    if (known.root == root) return known;
  }
  Search& search = searches_[oldest_search_++ % searches_.size()];
  search = {.root = root};
  search.frontier.emplace(node(root).release.time, root);
  return search;
}

bool Releases::covers(Knowledge knowledge, const Stamp& access) {
  if (node(knowledge).release.time <= access.time) return false;
  if (covers_alone(knowledge, access)) return true;
  Search& search = search_from(knowledge);
  const auto [first, end] = search.by_block.equal_range(access.block);
  if (std::any_of(first, end, [&](const auto& entry) { return covers_alone(entry.second, access); })) return true;

  // No release covers an access that came after it, and its ancestors are older still.
  while (!search.frontier.empty() && search.frontier.top().first > access.time) {
    const Knowledge next = search.frontier.top().second;
    search.frontier.pop();
    const Node& found = node(next);
    for (const Knowledge parent : {found.release.acquired, found.also}) {
      if (parent != 0 && search.seen.insert(parent).second) search.frontier.emplace(node(parent).release.time, parent);
    }
    if (found.release.lanes != 0) search.by_block.emplace(found.release.block, next);
    if (covers_alone(next, access)) return true;
  }
  return false;
}

}  // namespace spanlab::observers
