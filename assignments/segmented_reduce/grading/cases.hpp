/// @file
/// Which inputs each task of the segmented reduce assignment is run on.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>
#include <spanlab/operators.hpp>

namespace spanlab::grading {

struct Shape {
  const char* input = "";
  std::uint64_t n = 0;
  std::optional<std::uint64_t> m = std::nullopt;
};

/// For every operator.
constexpr auto basic_shapes = std::to_array<Shape>(
    {{"all_empty", 0, 0}, {"all_empty", 0, 3}, {"equal_1", 1}, {"random", 12, 9}, {"empty_runs", 200}, {"giant", 301}});

/// Both sides of each likely warp and block, in the lengths and in their number.
constexpr auto boundary_shapes = std::to_array<Shape>({
    {"all_empty", 0, 1},  {"all_empty", 0, 1025}, {"equal_1", 33},       {"equal_2", 5},        {"equal_3", 97},
    {"equal_31", 311},    {"equal_32", 256},      {"equal_33", 330},     {"equal_64", 1024},    {"equal_257", 1028},
    {"equal_1024", 4096}, {"equal_1025", 4099},   {"random", 100, 31},   {"random", 100, 32},   {"random", 500, 127},
    {"random", 500, 129}, {"random", 1000, 256},  {"random", 1000, 257}, {"random", 300, 1025}, {"power_law", 4099},
    {"empty_runs", 8193}, {"giant", 16'385},
});

/// Past the first tile of a library. Few, since its debug build is slow to emulate.
constexpr auto library_shapes = std::to_array<Shape>({{"random", 200, 1027}, {"giant", 5003}});

/// With few segments, since each is a call. Long ones make a library take scratch memory.
constexpr auto call_shapes = std::to_array<Shape>(
    {{"all_empty", 0, 0}, {"all_empty", 0, 3}, {"equal_1", 1}, {"random", 12, 9}, {"giant", 101}, {"random", 999, 5}});
constexpr Shape long_calls{"equal_8200", 16'400};
constexpr auto many_call_shapes =
    std::to_array<Shape>({{"random", 2000, 67}, {"power_law", 301}, {"empty_runs", 1000}, {"equal_1", 33}});

/// Too large to be searched for hazards every time.
constexpr auto large_shapes =
    std::to_array<Shape>({{"equal_1", 8193}, {"equal_4096", 32'768}, {"random", 5000, 16'385}, {"power_law", 33'301}});
/// More than 256 tiles of 8,192, so that the carries need a further level.
constexpr Shape huge_shape{"giant", 2'100'227};
/// Tuned code may choose its method by the number of segments. These have very many, or a few very long ones.
constexpr auto extreme_shapes = std::to_array<Shape>(
    {{"random", 9001, 20'011}, {"all_empty", 0, 12'001}, {"equal_1", 12'001}, {"equal_70001", 140'009}});
/// Long segments that end exactly where a tile of any likely size does.
constexpr Shape aligned_shape{"equal_131072", 262'151};
/// Very many segments, of which one spans dozens of tiles.
constexpr Shape crowded_giant{"giant", 300'007};

constexpr std::uint64_t cost_size = 131'072;
constexpr auto cost_shapes = std::to_array<Shape>({{"equal_4", cost_size},
                                                   {"equal_32", cost_size},
                                                   {"equal_1024", cost_size},
                                                   {"equal_65536", cost_size},
                                                   {"power_law", cost_size},
                                                   {"giant", cost_size},
                                                   {"empty_runs", cost_size}});
constexpr Shape empty_cost_shape{"all_empty", 0, cost_size};
constexpr auto call_cost_shapes = std::to_array<Shape>({{"equal_8192", cost_size}, {"equal_65536", cost_size}});

/// For `offsets`, m is the size that matters.
constexpr auto length_shapes = std::to_array<Shape>({
    {"all_empty", 0, 0},
    {"all_empty", 0, 3},
    {"random", 7, 1},
    {"random", 9, 2},
    {"example", 10},
    {"random", 99, 31},
    {"random", 99, 32},
    {"random", 99, 33},
    {"random", 999, 255},
    {"random", 999, 256},
    {"random", 999, 257},
    {"random", 999, 1023},
    {"random", 2000, 1024},
    {"random", 2000, 1025},
    {"empty_runs", 4099},
    {"giant", 4099},
    {"power_law", 4099},
    {"random", 9999, 9001},
});
constexpr auto large_length_shapes = std::to_array<Shape>({{"equal_65536", 200'003}, {"random", 99'999, 1'049'603}});
constexpr auto length_cost_shapes = std::to_array<Shape>({{"equal_1", cost_size}, {"equal_4", 4 * cost_size}});

class CaseList {
 public:
  explicit CaseList(const Task& task) : task_(task) {}

  /// The first of these operators that the task has, or else the first that it has.
  std::string preferred(std::initializer_list<const char*> names) const {
    const auto* const found = std::ranges::find_first_of(names, task_.operators);
    return found == names.end() ? task_.operators.at(0) : *found;
  }

  void add(const Shape& shape, const std::string& op, bool hazards, Costs costs = Costs::ignored) {
    Spec spec{task_.problem, shape.input, op, shape.n};
    std::string name = spec.input + (op.empty() ? "" : "/" + op) + "/n=" + std::to_string(shape.n);
    if (shape.m) {
      spec.parameters["m"] = *shape.m;
      name += "/m=" + std::to_string(*shape.m);
    }
    cases_.push_back({name, spec, hazards, costs});
  }

  void add(std::span<const Shape> shapes, const std::string& op, bool hazards, Costs costs = Costs::ignored) {
    for (const Shape& shape : shapes) add(shape, op, hazards, costs);
  }

  /// Values 0 to 9, which sum to 3, 25 and 17.
  void add_example() { add({"example", 10}, preferred({ops::Add::name}), true, Costs::reported); }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  const Task& task_;
  std::vector<Case> cases_;
};

inline void add_offsets_cases(CaseList& list) {
  list.add(length_shapes, "", true);
  list.add(large_length_shapes, "", false);
  list.add(length_cost_shapes, "", false, Costs::bounded);
}

inline void add_streams_cases(CaseList& list, const Task& task) {
  const std::string op = list.preferred({ops::Product64::name, ops::Product::name});
  list.add_example();
  for (const std::string& each : task.operators) list.add(call_shapes, each, each == op);
  list.add(long_calls, op, true);
  list.add(many_call_shapes, op, false);
  list.add(call_cost_shapes, op, false, Costs::bounded);
}

inline void add_reduce_cases(CaseList& list, const Task& task) {
  const bool uses_library = task.name == "keys" || task.name == "lazy_keys";
  const std::string telling = list.preferred({ops::Interval::name, ops::Product64::name});
  const std::string opaque = list.preferred({ops::Affine32::name, ops::Product::name});
  list.add_example();
  for (const std::string& op : task.operators) list.add(basic_shapes, op, !uses_library || op == telling);
  if (uses_library) list.add(library_shapes, telling, true);
  list.add(boundary_shapes, telling, !uses_library);
  list.add(large_shapes, telling, false);
  list.add(cost_shapes, opaque, false, Costs::bounded);
  if (task.name == "merge_path") {
    list.add({"power_law", 16'385}, opaque, true);  // code often has a path of its own for 4-byte values
    list.add(extreme_shapes, telling, true);
    list.add(aligned_shape, telling, true);
    list.add(crowded_giant, telling, false);
    list.add(empty_cost_shape, opaque, false, Costs::bounded);
    list.add(huge_shape, opaque, false, Costs::bounded);
  }
}

inline std::vector<Case> cases_for(const Task& task) {
  CaseList list(task);
  if (task.problem == "offsets") {
    add_offsets_cases(list);
  } else if (task.name == "streams") {
    add_streams_cases(list, task);
  } else {
    add_reduce_cases(list, task);
  }
  return list.take();
}

}  // namespace spanlab::grading
