// Lecture 9: the same million floats, added in three orders. It runs on the host, which rounds as a GPU does.
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

/// Adds each `group` neighbouring values from left to right, and then does the same with their sums.
float sum_in_groups(std::vector<float> values, std::size_t group) {
  while (values.size() > 1) {
    std::vector<float> sums((values.size() + group - 1) / group);
    for (std::size_t i = 0; i < values.size(); ++i) sums[i / group] += values[i];
    values = sums;
  }
  return values.front();
}

}  // namespace

int main() {
  const std::vector<float> tenths(1000000, 0.1F);
  std::printf("one loop         %10.2f\n", sum_in_groups(tenths, tenths.size()));
  std::printf("tiles of 1,000   %10.2f\n", sum_in_groups(tenths, 1000));
  std::printf("a tree           %10.2f\n", sum_in_groups(tenths, 2));
  std::printf("with doubles     %10.2f\n", std::accumulate(tenths.begin(), tenths.end(), 0.0));
}
