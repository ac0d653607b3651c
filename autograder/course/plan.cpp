#include "course/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/case_name.hpp"

namespace spanlab::course {
namespace {

/// The ragged size has this fraction of the largest one's volume, and then odd, so that it ends in the middle of any
/// tile.
constexpr std::uint64_t ragged_divisor = 64;
constexpr std::uint64_t ragged_excess = 37;

bool is_listed(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Treats an empty list as a list of all names.
bool allows(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || is_listed(names, name);
}

void set_spec(BenchPoint& point, grading::Spec spec) {
  point.spec = std::move(spec);
  point.name = name_of(point.spec);
}

grading::Spec capped(const grading::Spec& spec, const SizeCap* cap) {
  return with_each_side(spec, [&](std::uint64_t side) { return cap ? std::min(side, cap->size) : side; });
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

/// Returns the size that is scored: the largest of the equal-sided ones, if there are any.
Size largest_of(const Bench& bench) { return bench.sizes.empty() ? bench.shapes.back() : Size{bench.sizes.back()}; }

std::vector<grading::Spec> sizes_of(const Bench& bench, const grading::Spec& input, const SizeCap* cap,
                                    const Sweep& sweep) {
  if (sweep.only_size) return {with_size(input, *sweep.only_size)};
  std::vector<grading::Spec> specs;
  if (sweep.sizes == Sweep::Sizes::all) {
    for (const std::uint64_t n : bench.sizes) specs.push_back(with_size(input, {n}));
    for (const Size& shape : bench.shapes) specs.push_back(with_size(input, shape));
    return specs;
  }
  const grading::Spec largest = with_size(input, largest_of(bench));
  const auto divisor = static_cast<std::uint64_t>(
      std::lround(std::pow(ragged_divisor, 1 / static_cast<double>(1 + input.dimensions.size()))));
  const auto ragged = [&](std::uint64_t side) { return std::min(side, side / divisor + ragged_excess); };
  return {with_each_side(capped(largest, cap), ragged), largest};
}

void add_series(std::vector<BenchPoint>& points, const Bench& bench, const grading::Spec& input, const Task& task,
                const Sweep& sweep) {
  const SizeCap* cap = cap_on(bench, task.name, input.input);
  const bool scores = bench.scored && (bench.operators.empty() || input.op == bench.operators.front());
  const std::string largest = name_of(with_size(input, largest_of(bench)));
  for (const grading::Spec& spec : sizes_of(bench, input, cap, sweep)) {
    BenchPoint point{.bench = &bench, .scored = scores && task.points.speed > 0 && name_of(spec) == largest};
    set_spec(point, capped(spec, cap));
    if (point.name != name_of(spec)) point.note = "capped at this size: " + cap->why;
    add_or_merge(points, std::move(point));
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
        const grading::Spec spec{task.problem,   input,          op, 0, sweep.seed, bench.parameters,
                                 task.tolerance, task.dimensions};
        add_series(points, bench, spec, task, sweep);
      }
    }
  }
  return points;
}

std::vector<BenchPoint> shrink_points(std::vector<BenchPoint> points,
                                      const std::function<bool(const grading::Spec&)>& fits, const std::string& why) {
  std::vector<BenchPoint> shrunk;
  for (BenchPoint& point : points) {
    while (point.bench && longest_side_of(point.spec) > 1 && !fits(point.spec)) {
      set_spec(point, halved(point.spec));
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

std::string input_name_of(const grading::Spec& spec) {
  std::string name = spec.input;
  if (!spec.op.empty()) name += "/" + spec.op;
  for (const auto& [parameter, value] : spec.parameters) {
    if (!is_listed(spec.dimensions, parameter)) name += fmt::format("/{}={}", parameter, value);
  }
  return name;
}

std::string series_of(const grading::Spec& spec) {
  std::string name = input_name_of(spec);
  for (const std::string& dimension : spec.dimensions) {
    if (spec.parameters.contains(dimension)) name += fmt::format("/{}={}", dimension, spec.dimension(dimension));
  }
  return name;
}

std::string name_of(const grading::Spec& spec) { return CaseName{series_of(spec), spec.n}.text(); }

std::optional<grading::Spec> spec_named(std::string_view name, grading::Spec planned) {
  planned.n = number_in_name(name, "n").value_or(0);
  for (const std::string& dimension : planned.dimensions) {
    planned.parameters.erase(dimension);
    if (const auto side = number_in_name(name, dimension)) planned.parameters[dimension] = *side;
  }
  return name_of(planned) == name ? std::optional(planned) : std::nullopt;
}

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
