/// @file
/// Which inputs each task of the histogram assignment is run on.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

namespace spanlab::grading {

constexpr auto byte_inputs =
    std::to_array({"uniform", "sixteen_values", "two_values", "constant", "sorted", "zipf", "image"});
/// Both sides of a word, a 16-byte vector, a warp and a block, and then several of the largest tiles.
constexpr auto uniform_sizes =
    std::to_array<std::uint64_t>({0, 1, 3, 4, 5, 15, 16, 17, 33, 255, 256, 257, 1024, 4099, 70'001});
/// Enough of one value to overflow a counter of 8 bits.
constexpr std::uint64_t small_size = 1031;
/// And of 16 bits.
constexpr std::uint64_t byte_cost_size = 1 << 20;
/// Enough that each thread of a grid that just fills the GPU comes round several times, or fills a small counter.
constexpr std::uint64_t long_size = 9'437'205;

inline std::vector<Case> byte_cases(const Task& task) {
  std::vector<Case> cases;
  const auto add = [&](const std::string& input, std::uint64_t n, bool hazards, Costs costs) {
    cases.push_back({input + "/n=" + std::to_string(n), {task.problem, input, "", n}, hazards, costs});
  };
  for (const std::uint64_t n : uniform_sizes) add("uniform", n, true, Costs::ignored);
  add("constant", 37, true, Costs::ignored);
  for (const char* input : byte_inputs) {
    add(input, small_size, true, Costs::ignored);
    add(input, byte_cost_size, false, Costs::bounded);
  }
  if (task.name == "per_thread" || task.name == "private_global" || task.name == "tuned") {
    add("constant", long_size, false, Costs::ignored);
  }
  return cases;
}

struct Shape {
  const char* input = "";
  std::uint64_t n = 0;
  std::uint64_t bin_count = 0;
};

constexpr std::uint64_t most_bins = 1 << 20;

/// For every operator.
constexpr auto basic_shapes =
    std::to_array<Shape>({{"uniform", 0, 3}, {"uniform", 1, 1}, {"out_of_range", 40, 7}, {"hot_bin", 301, 1025}});
/// Crowded bins stay small, since compare-and-swap takes quadratic time over them.
constexpr auto varied_shapes = std::to_array<Shape>({{"uniform", 7, 4},
                                                     {"out_of_range", 1, 1},
                                                     {"out_of_range", 2, 1},
                                                     {"constant", 33, 1},
                                                     {"two_values", 257, 256},
                                                     {"constant", 513, 300},
                                                     {"sixteen_values", 1024, 257},
                                                     {"sorted", 1025, 100},
                                                     {"zipf", 2053, 1000},
                                                     {"image", 2053, 256},
                                                     {"out_of_range", 4099, 1024}});
/// Past the size that a library sorts in one block.
constexpr Shape several_tiles{"uniform", 5003, 4099};
constexpr auto huge_shapes = std::to_array<Shape>({{"hot_bin", 1031, most_bins}, {"out_of_range", 16'385, most_bins}});

constexpr std::uint64_t general_cost_size = 1 << 18;
constexpr Shape spread_cost_shape{"uniform", general_cost_size, general_cost_size / 16};
constexpr auto crowded_cost_shapes =
    std::to_array<Shape>({{"hot_bin", general_cost_size, most_bins}, {"constant", general_cost_size, 256}});

inline std::vector<Case> general_cases(const Task& task) {
  std::vector<Case> cases;
  const auto add = [&](const Shape& shape, const std::string& op, bool hazards, Costs costs = Costs::ignored) {
    const std::string name = std::string(shape.input) + "/" + op + "/n=" + std::to_string(shape.n) +
                             "/bins=" + std::to_string(shape.bin_count);
    cases.push_back({name, {task.problem, shape.input, op, shape.n, 1, {{"bins", shape.bin_count}}}, hazards, costs});
  };
  // A library's debug build is slow to emulate, so fewer of the sorting task's cases are searched for hazards.
  const bool sorts = task.name == "general_sorted";
  const std::string& opaque = task.operators.at(0);
  for (const std::string& op : task.operators) {
    for (const Shape& shape : basic_shapes) add(shape, op, !sorts || op == opaque);
  }
  for (const Shape& shape : varied_shapes) add(shape, opaque, !sorts);
  add(several_tiles, opaque, true);
  for (const Shape& shape : huge_shapes) add(shape, opaque, false);
  add(spread_cost_shape, opaque, false, Costs::bounded);
  if (sorts) {
    for (const Shape& shape : crowded_cost_shapes) add(shape, opaque, false, Costs::bounded);
  }
  return cases;
}

}  // namespace spanlab::grading
