#include "result/comparison.hpp"

#include <algorithm>
#include <map>

namespace spanlab::result {

std::vector<const Standing*> ranked(const Contest& contest, const Judge& judge) {
  std::vector<const Standing*> order;
  for (const Standing& standing : contest.standings) {
    if (standing.*judge.us) order.push_back(&standing);
  }
  std::ranges::stable_sort(order, {}, [&](const Standing* standing) { return *(standing->*judge.us); });
  return order;
}

std::vector<const Contest*> across_inputs(const Comparison& comparison) {
  std::map<std::uint64_t, std::size_t> standings;
  for (const Contest& contest : comparison.contests) standings[contest.n] += contest.standings.size();
  std::uint64_t chosen_n = 0;
  std::size_t most = 0;
  for (const auto& [n, count] : standings) {
    if (count >= most) chosen_n = n;
    most = std::max(most, count);
  }
  std::vector<const Contest*> chosen;
  for (const Contest& contest : comparison.contests) {
    if (contest.n == chosen_n) chosen.push_back(&contest);
  }
  return chosen;
}

}  // namespace spanlab::result
