#include "course/comparison_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "course/plan.hpp"
#include "support/suggest.hpp"

namespace spanlab::course {
namespace {

/// Returns the names of the benches' cases without their sizes.
std::vector<std::string> all_series(const Assignment& assignment) {
  std::vector<std::string> series;
  for (const Task& task : assignment.tasks) {
    for (const BenchPoint& point : plan_points(assignment, task, {})) {
      if (std::ranges::count(series, series_of(point.spec)) == 0) series.push_back(series_of(point.spec));
    }
  }
  return series;
}

std::vector<std::string> read_names(const TableReader& table, std::string_view key,
                                    const std::vector<std::string>& known) {
  std::vector<std::string> names = table.texts(key);
  if (names.empty()) table.fail(key, fmt::format("a [[comparison]] needs `{}`", key));
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) table.fail(key, fmt::format("`{}` is listed twice", name));
    if (std::ranges::count(known, name) > 0) continue;
    table.fail(key, fmt::format("`{}` cannot hold `{}`. {}", key, name, suggestion(name, known)));
  }
  return names;
}

}  // namespace

std::vector<Comparison> read_comparisons(const TableReader& manifest, const Assignment& assignment) {
  std::vector<std::string> tasks;
  std::ranges::transform(assignment.tasks, std::back_inserter(tasks), &Task::name);
  std::vector<Comparison> comparisons;
  for (const TableReader& table : manifest.tables("comparison")) {
    table.allow_only({"name", "title", "tasks", "inputs"});
    Comparison comparison{table.text("name"), table.text("title"), read_names(table, "tasks", tasks),
                          read_names(table, "inputs", all_series(assignment))};
    if (comparison.tasks.size() == 1 && comparison.inputs.size() == 1) {
      table.fail("tasks", "a [[comparison]] needs two tasks, or one task and two inputs");
    }
    const std::size_t switched_off = std::erase_if(comparison.tasks, [&](const std::string& name) {
      return !std::ranges::find(assignment.tasks, name, &Task::name)->enabled;
    });
    if (switched_off == 0 || comparison.tasks.size() > 1) comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

}  // namespace spanlab::course
