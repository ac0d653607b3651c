#include "gpu/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace spanlab::gpu {
namespace {

/// The ragged size is this fraction of the largest, and then odd, so that it ends in the middle of any tile.
constexpr std::uint64_t ragged_divisor = 64;
constexpr std::uint64_t ragged_excess = 37;

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// For lists in which empty means all.
bool admits(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || lists(names, name);
}

void resize(Point& point, std::uint64_t n) {
  point.spec.n = n;
  point.name = fmt::format("{}/n={}", series_of(point.spec), n);
}

/// A point that is there already takes over what the new one has to say.
void add(std::vector<Point>& points, Point point) {
  const auto same = std::ranges::find_if(
      points, [&](const Point& other) { return other.bench && point.bench && other.name == point.name; });
  if (same == points.end()) {
    points.push_back(std::move(point));
    return;
  }
  if (point.scored) {
    same->scored = true;
    same->bench = point.bench;  // which has the scale
  }
  if (same->note.empty()) same->note = std::move(point.note);
}

std::vector<std::uint64_t> sizes_of(const course::Bench& bench, const course::SizeCap* cap, const Sweep& sweep) {
  if (sweep.only_size) return {*sweep.only_size};
  if (sweep.sizes == Sweep::Sizes::all) return bench.sizes;
  const std::uint64_t largest = std::min(bench.sizes.back(), cap ? cap->size : UINT64_MAX);
  return {std::min(largest, largest / ragged_divisor + ragged_excess), bench.sizes.back()};
}

void add_series(std::vector<Point>& points, Point point, const course::Task& task, const Sweep& sweep) {
  const course::Bench& bench = *point.bench;
  const course::SizeCap* cap = cap_on(bench, task.name, point.spec.input);
  const bool scores = bench.scored && (bench.operators.empty() || point.spec.op == bench.operators.front());
  for (const std::uint64_t n : sizes_of(bench, cap, sweep)) {
    const bool is_capped = cap && n > cap->size;
    resize(point, is_capped ? cap->size : n);
    point.note = is_capped ? "capped at this size: " + cap->why : "";
    point.scored = scores && task.points.speed > 0 && n == bench.sizes.back();
    add(points, point);
  }
}

}  // namespace

std::vector<Point> plan_points(const course::Assignment& assignment, const course::Task& task, const Sweep& sweep) {
  std::vector<Point> points;
  for (const course::Bench& bench : assignment.benches) {
    if (!admits(bench.tasks, task.name)) continue;
    std::vector<std::string> operators = bench.operators;
    if (operators.empty() || sweep.sizes == Sweep::Sizes::largest) operators.resize(1);
    for (const std::string& op : operators) {
      for (const std::string& input : bench.inputs) {
        const grading::Spec spec{task.problem, input, op, 0, sweep.seed, bench.parameters};
        add_series(points, {.spec = spec, .bench = &bench}, task, sweep);
      }
    }
  }
  return points;
}

std::vector<Point> shrink_points(std::vector<Point> points, const std::function<bool(const grading::Spec&)>& fits,
                                 const std::string& why) {
  std::vector<Point> shrunk;
  for (Point& point : points) {
    while (point.bench && point.spec.n > 1 && !fits(point.spec)) {
      resize(point, point.spec.n / 2);
      point.note = why;
    }
    add(shrunk, std::move(point));
  }
  return shrunk;
}

const course::SizeCap* cap_on(const course::Bench& bench, const std::string& who, const std::string& input) {
  const course::SizeCap* tightest = nullptr;
  for (const course::SizeCap& cap : bench.caps) {
    if (lists(cap.who, who) && admits(cap.inputs, input) && (!tightest || cap.size < tightest->size)) tightest = &cap;
  }
  return tightest;
}

std::string series_of(const grading::Spec& spec) {
  std::string name = spec.input;
  if (!spec.op.empty()) name += "/" + spec.op;
  for (const auto& [parameter, value] : spec.parameters) name += fmt::format("/{}={}", parameter, value);
  return name;
}

std::vector<std::string> operators_with_benches(const course::Assignment& assignment, const course::Task& task) {
  std::vector<std::string> operators = task.operators;
  for (const course::Bench& bench : assignment.benches) {
    if (!admits(bench.tasks, task.name)) continue;
    for (const std::string& op : bench.operators) {
      if (!lists(operators, op)) operators.push_back(op);
    }
  }
  return operators;
}

}  // namespace spanlab::gpu
