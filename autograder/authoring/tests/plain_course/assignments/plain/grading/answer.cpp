#include <spanlab/grading/plain.hpp>

namespace {

void blend(float a, std::span<const float> x, int n, std::span<const double, 2> weights, std::span<double> out) {
  for (int i = 0; i < n; ++i) out[i] = a * x[i] + weights[i % 2];
}
SPANLAB_ANSWER(blend, a, x, n, weights, out);

void tally(std::span<const std::uint8_t> in, std::uint32_t& largest, std::span<std::uint32_t, 4> bins) {
  largest = *std::ranges::max_element(in);
  for (const std::uint8_t value : in) ++bins[value % 4];
}
SPANLAB_ANSWER(tally, in, largest, bins);
SPANLAB_INPUT(tally, sorted, [](std::span<std::uint8_t> in) { std::ranges::sort(in); });
SPANLAB_SIZES(tally, 1, 5000);

}  // namespace
