// Lecture 10: a radix sort of decimal numbers, on the host. The argument `unstable` reverses the order of the tiles.
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Numbers = std::vector<unsigned>;

constexpr unsigned radix = 10;
constexpr unsigned tile_size = 4;

// Sorts by the digit whose value is `unit`. The table has a row for each digit.
Numbers pass(const Numbers& in, unsigned unit, const Numbers& tile_of) {
  const std::size_t tiles = (in.size() + tile_size - 1) / tile_size;
  const auto cell = [&](std::size_t i) { return in[i] / unit % radix * tiles + tile_of[i]; };
  Numbers table(radix * tiles);
  for (std::size_t i = 0; i < in.size(); ++i) ++table[cell(i)];        // histogram
  std::exclusive_scan(table.begin(), table.end(), table.begin(), 0U);  // scan
  Numbers out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) out[table[cell(i)]++] = in[i];  // scatter
  return out;
}

void print(const char* label, const Numbers& keys) {
  std::printf("%-14s", label);
  for (const unsigned key : keys) std::printf("%3u", key);
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  const bool unstable = argc > 1 && std::string(argv[1]) == "unstable";
  Numbers keys{42, 10, 31, 22, 41, 30, 20, 12, 32, 11, 40, 21};
  Numbers tile_of(keys.size());
  for (unsigned i = 0; i < keys.size(); ++i) tile_of[i] = (unstable ? keys.size() - 1 - i : i) / tile_size;
  print("in", keys);
  keys = pass(keys, 1, tile_of);
  print("by the ones", keys);
  print("by the tens", pass(keys, radix, tile_of));
}
