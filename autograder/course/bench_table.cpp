#include "course/bench_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace spanlab::course {
namespace {

SpeedScale read_scale(const TableReader& table) {
  table.allow_only({"none_at", "full_at"});
  const SpeedScale scale{table.number("none_at"), table.number("full_at")};
  if (scale.none_at >= scale.full_at) table.fail("full_at", "`full_at` must be above `none_at`");
  return scale;
}

constexpr std::uint64_t largest_log2_size = 31;

std::uint64_t size_of(const TableReader& table, std::string_view key, std::uint64_t log2_size) {
  if (log2_size > largest_log2_size) {
    table.fail(key, fmt::format("`{}` takes exponents of 2, up to {}", key, largest_log2_size));
  }
  return std::uint64_t{1} << log2_size;
}

SizeCap read_cap(const TableReader& table) {
  table.allow_only({"who", "inputs", "log2_size", "why"});
  return {table.texts("who"), table.texts("inputs"), size_of(table, "log2_size", table.whole_number("log2_size")),
          table.text("why")};
}

Size read_shape(const TableReader& table, const std::vector<std::string>& dimensions) {
  Size shape{table.whole_number("n")};
  for (const std::string& name : table.keys()) {
    if (name != "n" && std::ranges::count(dimensions, name) == 0) {
      table.fail(name, fmt::format("`{}` is not in the `dimensions` of any task of this [[bench]]", name));
    }
    const std::uint64_t side = table.whole_number(name);
    if (side == 0 || side > std::uint64_t{1} << largest_log2_size) {
      table.fail(name, fmt::format("`shapes` takes numbers from 1 to 2^{}", largest_log2_size));
    }
    if (name != "n") shape.dimensions[name] = side;
  }
  return shape;
}

std::vector<Size> read_shapes(const TableReader& table, const Bench& bench, const std::vector<Task>& tasks) {
  grading::Spec all;
  for (const Task& task : tasks) {
    if (!bench.tasks.empty() && std::ranges::count(bench.tasks, task.name) == 0) continue;
    std::ranges::copy_if(task.dimensions, std::back_inserter(all.dimensions),
                         [&](const std::string& name) { return std::ranges::count(all.dimensions, name) == 0; });
  }
  std::vector<Size> shapes;
  for (const TableReader& shape : table.tables("shapes")) shapes.push_back(read_shape(shape, all.dimensions));
  std::ranges::stable_sort(shapes, {}, [&](const Size& shape) { return volume_of(with_size(all, shape)); });
  return shapes;
}

}  // namespace

Bench read_bench(const TableReader& table, const std::vector<Task>& tasks, std::vector<std::string> operators) {
  table.allow_only(
      {"tasks", "inputs", "operators", "log2_sizes", "sizes", "shapes", "parameters", "floor", "scored", "caps"});
  Bench bench{.tasks = table.texts("tasks"), .inputs = table.texts("inputs"), .operators = std::move(operators)};
  for (const std::string& name : bench.tasks) {
    if (std::ranges::find(tasks, name, &Task::name) != tasks.end()) continue;
    table.fail("tasks", fmt::format("there is no task `{}`", name));
  }
  if (bench.inputs.empty()) table.fail("inputs", "a [[bench]] needs `inputs`");
  for (const std::uint64_t log2_size : table.whole_numbers("log2_sizes")) {
    bench.sizes.push_back(size_of(table, "log2_sizes", log2_size));
  }
  for (const std::uint64_t size : table.whole_numbers("sizes")) {
    if (size == 0 || size > std::uint64_t{1} << largest_log2_size) {
      table.fail("sizes", fmt::format("`sizes` takes numbers from 1 to 2^{}", largest_log2_size));
    }
    bench.sizes.push_back(size);
  }
  bench.shapes = read_shapes(table, bench, tasks);
  if (bench.sizes.empty() && bench.shapes.empty()) {
    table.fail("log2_sizes", "a [[bench]] needs `log2_sizes` or `sizes`, or with `dimensions`, `shapes`");
  }
  std::ranges::sort(bench.sizes);
  bench.parameters = table.named_whole_numbers("parameters");
  bench.floor = table.flag("floor", true);
  if (table.has("scored")) bench.scored = read_scale(table.table("scored"));
  if (bench.scored && !bench.floor) table.fail("scored", "speed is scored against the floor, which this bench lacks");
  for (const TableReader& cap : table.tables("caps")) bench.caps.push_back(read_cap(cap));
  return bench;
}

}  // namespace spanlab::course
