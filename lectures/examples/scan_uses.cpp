// Lecture 3: what scans are for, and how one input tests them. It runs on the host, with the standard library's scan.
// The turns of every loop here are independent, so each loop could be a kernel.
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Numbers = std::vector<unsigned>;

Numbers exclusive_sums(const Numbers& flags) {
  Numbers sums(flags.size());
  std::exclusive_scan(flags.begin(), flags.end(), sums.begin(), 0U);
  return sums;
}

Numbers keep_odd(const Numbers& in) {
  const std::size_t n = in.size();
  if (n == 0) return {};
  Numbers keep(n);
  for (std::size_t i = 0; i < n; ++i) keep[i] = in[i] % 2;  // map
  const Numbers place = exclusive_sums(keep);               // scan
  Numbers out(place.back() + keep.back());
  for (std::size_t i = 0; i < n; ++i) {
    if (keep[i] == 1) out[place[i]] = in[i];  // scatter
  }
  return out;
}

// The keys with a 0 in that bit come first, and each group keeps its order.
Numbers split(const Numbers& in, unsigned bit) {
  const std::size_t n = in.size();
  if (n == 0) return {};
  Numbers one(n);
  for (std::size_t i = 0; i < n; ++i) one[i] = (in[i] >> bit) % 2;
  const Numbers ones_before = exclusive_sums(one);
  const std::size_t zeros = n - (ones_before.back() + one.back());
  Numbers out(n);
  for (std::size_t i = 0; i < n; ++i) out[one[i] == 1 ? zeros + ones_before[i] : i - ones_before[i]] = in[i];
  return out;
}

// The indices from `first` to `last`, or poison after a wrong join.
struct Range {
  unsigned first = 0;
  unsigned last = 0;
  bool poison = false;
};

Range join(Range a, Range b) {
  const bool adjacent = a.last + 1 == b.first;
  return {a.first, b.last, a.poison || b.poison || !adjacent};
}

/// A sequential scan, which hands its operands over in the wrong order if `swapped`.
template <class T, class Op>
std::vector<T> scanned(std::vector<T> values, Op op, bool swapped) {
  std::partial_sum(values.begin(), values.end(), values.begin(),
                   [&](T a, T b) { return swapped ? op(b, a) : op(a, b); });
  return values;
}

std::string text(unsigned number) { return std::to_string(number); }
std::string text(Range range) { return range.poison ? "poison" : text(range.first) + ".." + text(range.last); }

template <class T>
void print(const std::string& label, const std::vector<T>& values, int width) {
  std::printf("%-18s", label.c_str());
  for (const T& value : values) std::printf("%*s", width, text(value).c_str());
  std::printf("\n");
}

void show_uses(Numbers keys) {
  print("in", keys, 3);
  print("the odd ones", keep_odd(keys), 3);
  for (unsigned bit = 0; bit < 3; ++bit) {
    keys = split(keys, bit);
    print("split on bit " + text(bit), keys, 3);
  }
}

void show_testing(const Numbers& numbers) {
  std::vector<Range> ranges(numbers.size());
  for (unsigned i = 0; i < ranges.size(); ++i) ranges[i] = {i, i};
  const auto add = [](unsigned a, unsigned b) { return a + b; };
  print("sums, right", scanned(numbers, add, false), 8);
  print("sums, swapped", scanned(numbers, add, true), 8);
  print("ranges, right", scanned(ranges, join, false), 8);
  print("ranges, swapped", scanned(ranges, join, true), 8);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "testing") {
    show_testing({3, 1, 7, 0, 4});
  } else {
    show_uses({3, 1, 7, 0, 4, 1, 6, 3});
  }
}
