#include "course/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/case_name.hpp"

namespace spanlab::course {
namespace {

/// The ragged size is this fraction of the largest, and then odd, so that it ends in the middle of any tile.
constexpr std::uint64_t ragged_divisor = 64;
constexpr std::uint64_t ragged_excess = 37;

bool is_listed(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Treats an empty list as a list of all names.
bool allows(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || is_listed(names, name);
}

void resize(BenchPoint& point, std::uint64_t n) {
  point.spec.n = n;
  point.name = name_of(point.spec);
}

/// Adds the point. If it is there already, the existing point takes over its scoring and its note.
void add_or_merge(std::vector<BenchPoint>& points, BenchPoint point) {
  const auto same = std::ranges::find_if(
      points, [&](const BenchPoint& other) { return other.bench && point.bench && other.name == point.name; });
  if (same == points.end()) {
    points.push_back(std::move(point));
    return;
  }
  if (point.scored) {
    same->scored = true;
    same->bench = point.bench;  // this bench has the speed scale
  }
  if (same->note.empty()) same->note = std::move(point.note);
}

std::vector<std::uint64_t> sizes_of(const Bench& bench, const SizeCap* cap, const Sweep& sweep) {
  if (sweep.only_size) return {*sweep.only_size};
  if (sweep.sizes == Sweep::Sizes::all) return bench.sizes;
  const std::uint64_t largest = std::min(bench.sizes.back(), cap ? cap->size : UINT64_MAX);
  return {std::min(largest, largest / ragged_divisor + ragged_excess), bench.sizes.back()};
}

void add_series(std::vector<BenchPoint>& points, BenchPoint point, const Task& task, const Sweep& sweep) {
  const Bench& bench = *point.bench;
  const SizeCap* cap = cap_on(bench, task.name, point.spec.input);
  const bool scores = bench.scored && (bench.operators.empty() || point.spec.op == bench.operators.front());
  for (const std::uint64_t n : sizes_of(bench, cap, sweep)) {
    const bool is_capped = cap && n > cap->size;
    resize(point, is_capped ? cap->size : n);
    point.note = is_capped ? "capped at this size: " + cap->why : "";
    point.scored = scores && task.points.speed > 0 && n == bench.sizes.back();
    add_or_merge(points, point);
  }
}

}  // namespace

std::vector<BenchPoint> plan_points(const Assignment& assignment, const Task& task, const Sweep& sweep) {
  std::vector<BenchPoint> points;
  for (const Bench& bench : assignment.benches) {
    if (!allows(bench.tasks, task.name)) continue;
    std::vector<std::string> operators = bench.operators;
    if (operators.empty() || sweep.sizes == Sweep::Sizes::largest) operators.resize(1);
    for (const std::string& op : operators) {
      for (const std::string& input : bench.inputs) {
        const grading::Spec spec{task.problem, input, op, 0, sweep.seed, bench.parameters, task.tolerance};
        add_series(points, {.spec = spec, .bench = &bench}, task, sweep);
      }
    }
  }
  return points;
}

std::vector<BenchPoint> shrink_points(std::vector<BenchPoint> points,
                                      const std::function<bool(const grading::Spec&)>& fits, const std::string& why) {
  std::vector<BenchPoint> shrunk;
  for (BenchPoint& point : points) {
    while (point.bench && point.spec.n > 1 && !fits(point.spec)) {
      resize(point, std::bit_floor(point.spec.n - 1));
      point.note = why;
    }
    add_or_merge(shrunk, std::move(point));
  }
  return shrunk;
}

const SizeCap* cap_on(const Bench& bench, const std::string& who, const std::string& input) {
  const SizeCap* tightest = nullptr;
  for (const SizeCap& cap : bench.caps) {
    if (is_listed(cap.who, who) && allows(cap.inputs, input) && (!tightest || cap.size < tightest->size))
      tightest = &cap;
  }
  return tightest;
}

std::string series_of(const grading::Spec& spec) {
  std::string name = spec.input;
  if (!spec.op.empty()) name += "/" + spec.op;
  for (const auto& [parameter, value] : spec.parameters) name += fmt::format("/{}={}", parameter, value);
  return name;
}

std::string name_of(const grading::Spec& spec) { return CaseName{series_of(spec), spec.n}.text(); }

std::vector<std::string> operators_with_benches(const Assignment& assignment, const Task& task) {
  std::vector<std::string> operators = task.operators;
  for (const Bench& bench : assignment.benches) {
    if (!allows(bench.tasks, task.name)) continue;
    for (const std::string& op : bench.operators) {
      if (!is_listed(operators, op)) operators.push_back(op);
    }
  }
  return operators;
}

}  // namespace spanlab::course
