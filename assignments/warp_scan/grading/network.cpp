/// @file
/// A trace holds values, not wires. But a range names its own history, so each operand leads back to the join or the
/// input that made it, whether it came by a shuffle or through memory.
#include "network.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <spanlab/grading/explain.hpp>

namespace spanlab::grading {
namespace {

using ops::Interval;

std::uint64_t result_of(const Application& application) {
  return Interval::combine(application.left, application.right);
}

/// Where and when each value was made.
class Origins {
 public:
  struct Origin {
    unsigned thread = 0;
    unsigned step = 0;
  };

  explicit Origins(unsigned threads) {
    for (unsigned thread = 0; thread < threads; ++thread) add(Interval::range(thread, thread + 1), {thread, 0});
  }

  void add(std::uint64_t value, Origin origin) { origins_[value].push_back(origin); }

  /// Several threads may make one value. Then `user` is taken to use its own, or else the first. A value that nobody
  /// made, such as a zero, counts as its own too.
  [[nodiscard]] Origin of(std::uint64_t value, unsigned user) const {
    const auto makers = origins_.find(value);
    if (makers == origins_.end()) return {user, 0};
    const auto own = std::ranges::find(makers->second, user, &Origin::thread);
    return own == makers->second.end() ? makers->second.front() : *own;
  }

 private:
  std::map<std::uint64_t, std::vector<Origin>> origins_;
};

/// The applications at the front that one warp made together.
std::span<const Application> first_simd_step(std::span<const Application> applications) {
  const Application& first = applications.front();
  const auto is_later = [&first](const Application& other) {
    return other.thread / warp_threads != first.thread / warp_threads || other.step != first.step;
  };
  return {applications.begin(), std::ranges::find_if(applications, is_later)};
}

/// Adds a join for each application, in their order. Returns the number of SIMD steps.
unsigned wire_up(Network& network, std::span<const Application> applications) {
  Origins origins(network.threads());
  std::map<unsigned, unsigned> last_step_of_warp;
  unsigned simd_steps = 0;
  for (; !applications.empty(); ++simd_steps) {
    const std::span<const Application> together = first_simd_step(applications);
    applications = applications.subspan(together.size());
    unsigned& step = last_step_of_warp[together.front().thread / warp_threads];
    const std::size_t first = network.joins.size();
    for (const Application& application : together) {
      Join& join = network.joins.emplace_back(Join{.thread = application.thread});
      for (const std::uint64_t operand : {application.left, application.right}) {
        const Origins::Origin origin = origins.of(operand, join.thread);
        step = std::max(step, origin.step);
        if (origin.thread != join.thread) join.sources.push_back(origin.thread);
      }
    }
    ++step;
    for (std::size_t i = 0; i < together.size(); ++i) {
      network.joins[first + i].step = step;
      origins.add(result_of(together[i]), {together[i].thread, step});
    }
    network.steps = std::max(network.steps, step);
  }
  return simd_steps;
}

/// The first head that a range holds after its first element, or 0.
std::int64_t head_inside(const Range& range, const std::vector<bool>& heads) {
  if (range.kind != Range::Kind::range || heads.empty()) return 0;
  for (std::int64_t i = range.begin + 1; i < range.end; ++i) {
    if (heads[i]) return i;
  }
  return 0;
}

/// Works back from the results, to tell the joins that they depend on from those that were thrown away.
void settle_fates(Network& network, const TracedCall& call) {
  std::set<std::uint64_t> needed(call.actual.begin(), call.actual.end());
  Join* first_wrong = nullptr;
  for (std::size_t i = network.joins.size(); i-- > 0;) {
    const Application& application = call.applications[i];
    Join& join = network.joins[i];
    const std::uint64_t result = result_of(application);
    if (!needed.contains(result)) {
      join.fate = Join::Fate::unused;
      continue;
    }
    needed.insert({application.left, application.right});
    const Range range = Range::of(result, network.threads());
    if (range.kind == Range::Kind::range && head_inside(range, call.heads) == 0) continue;
    join.fate = Join::Fate::wrong;
    if (first_wrong == nullptr || join.step <= first_wrong->step) first_wrong = &join;
  }
  if (first_wrong != nullptr) first_wrong->fate = Join::Fate::first_wrong;
}

std::string describe_costs(const Network& network, unsigned simd_steps) {
  const std::size_t work = network.joins.size();
  if (work == 0) return "op was never applied to two elements";
  std::string costs = "work " + std::to_string(work) + ", SIMD steps " + std::to_string(simd_steps);
  if (network.threads() > warp_threads) costs += " over all warps, depth " + std::to_string(network.steps);
  return costs + ", lane use " + printed("%.0f%%", 100.0 * static_cast<double>(work) / (warp_threads * simd_steps));
}

std::string what_is_wrong_with(const Application& application, const TracedCall& call) {
  const Range range = Range::of(result_of(application), call.actual.size());
  if (const std::int64_t head = head_inside(range, call.heads)) {
    return "It reaches across the head at lane " + std::to_string(head) + ".";
  }
  if (range.kind != Range::Kind::poison) return "One of its operands is no value that op can make.";
  // The caption shows the operands, so what precedes a colon would only repeat them.
  const std::string why = explain_range("It", Interval::identity, result_of(application), call.actual.size()).message;
  const std::size_t colon = why.find(':');
  return (colon == std::string::npos ? why : "In it," + why.substr(colon + 1)) + ".";
}

void describe_faults(Network& network, const TracedCall& call) {
  const auto join = std::ranges::find(network.joins, Join::Fate::first_wrong, &Join::fate);
  const auto thread = std::ranges::mismatch(call.actual, call.expected).in1 - call.actual.begin();
  if (join != network.joins.end()) {
    const Application& application = call.applications[join - network.joins.begin()];
    network.caption.push_back("First wrong join: step " + std::to_string(join->step) + ", " + network.unit() + " " +
                              std::to_string(join->thread) + ", line " + std::to_string(application.line) + ": op(" +
                              shown(Interval{}, application.left) + ", " + shown(Interval{}, application.right) + ")");
    network.caption.push_back(what_is_wrong_with(application, call));
  } else if (thread < std::ssize(call.actual)) {
    network.caption.push_back("No join is wrong, but " + network.unit() + " " + std::to_string(thread) + " returns " +
                              shown(Interval{}, call.actual[thread]) + " and not " +
                              shown(Interval{}, call.expected[thread]) + ".");
  }
  if (const auto unused = std::ranges::count(network.joins, Join::Fate::unused, &Join::fate)) {
    network.caption.push_back("Joins that are thrown away, and still count as work: " + std::to_string(unused));
  }
}

}  // namespace

Network trace_network(const TracedCall& call) {
  Network network{.heads = call.heads};
  for (std::size_t i = 0; i < call.actual.size(); ++i) {
    network.wrong_results.push_back(call.actual[i] != call.expected[i]);
  }
  const unsigned simd_steps = wire_up(network, call.applications);
  settle_fates(network, call);
  network.caption = {describe_costs(network, simd_steps)};
  describe_faults(network, call);
  return network;
}

}  // namespace spanlab::grading
