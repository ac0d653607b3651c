#include "model/predict.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "model/advice.hpp"
#include "model/terms.hpp"

namespace spanlab::model {
namespace {

using observers::Counts;

constexpr std::array<std::string_view, limit_count> limit_names = {
    "memory traffic",  "memory latency",  "instruction issue", "shared memory",
    "starting blocks", "hottest address", "critical path",     "launches",
};

/// Brent's bound, work / processors + span, on a machine whose every lane does an instruction in every clock.
double brent_us(const Workload& workload, const Profile& profile, std::uint64_t Counts::* span) {
  constexpr double warp_size = 32;
  constexpr double word_bytes = 4;
  constexpr double ns_per_us = 1000;
  const double lanes = profile.multiprocessors * warp_size * profile.clock_ns / profile.issue_ns;
  double clocks = 0;
  for (const Step& step : workload.steps) {
    if (step.kind == Step::Kind::launch) {
      clocks += static_cast<double>(step.counts.instructions) / lanes + static_cast<double>(step.counts.*span);
    } else if (step.kind == Step::Kind::fill || step.kind == Step::Kind::copy || step.kind == Step::Kind::host_copy) {
      clocks += static_cast<double>(step.bytes) / word_bytes / lanes + 1;
    }
  }
  return clocks * profile.clock_ns / ns_per_us;
}

/// `bench` queues a whole call before the GPU starts on it, unless the call waits, allocates or overfills the queue.
bool host_sets_pace(const Workload& workload) {
  constexpr std::size_t queue_length = 1024;
  return workload.steps.size() > queue_length || std::ranges::any_of(workload.steps, [](const Step& step) {
           return step.kind == Step::Kind::synchronise || step.kind == Step::Kind::allocate;
         });
}

/// When each step ends. A step follows the host's call and the last step of its stream.
class Timeline {
 public:
  Timeline(const Profile& profile, bool host_counts) : profile_(profile), host_counts_(host_counts) {}

  [[nodiscard]] double end() const { return std::max(host_, device_); }

  void add(const Step& step, const StepTerms& terms) {
    if (step.kind == Step::Kind::new_stream) {
      if (host_counts_) host_ += profile_.stream_us;
    } else if (step.kind == Step::Kind::allocate) {
      host_ += allocation_us(step.bytes);
    } else if (step.kind == Step::Kind::synchronise) {
      // Each of these was measured with the call before it, which has been paid for.
      const double round_trip = last_ == Step::Kind::host_copy ? profile_.host_copy_us : profile_.synchronise_us;
      const double paid = last_ == Step::Kind::synchronise ? round_trip : profile_.host_launch_us + profile_.launch_us;
      host_ = end() + std::max(0.0, round_trip - paid);
    } else {
      enqueue(step, terms);
    }
    last_ = step.kind;
  }

 private:
  /// Small allocations share a page, which the first one maps and the last cudaFree unmaps.
  double allocation_us(std::uint64_t bytes) {
    constexpr std::uint64_t most_in_a_page = 1 << 20;
    if (bytes > most_in_a_page) return profile_.allocate_us;
    return std::exchange(has_page_, true) ? profile_.host_launch_us : 2 * profile_.allocate_us;
  }

  void enqueue(const Step& step, const StepTerms& terms) {
    if (host_counts_) host_ += profile_.host_launch_us;
    const double ready = std::max(host_, step.stream == 0 ? device_ : std::max(streams_[step.stream], streams_[0]));
    const double start = ready + (step.kind == Step::Kind::fill ? profile_.fill_us : profile_.launch_us);
    // Streams overlap their waits, but share the memory.
    busy_ = std::max(busy_, start) + terms.shared_out_us;
    streams_[step.stream] = std::max(busy_, start + terms.us());
    device_ = std::max(device_, streams_[step.stream]);
  }

  const Profile& profile_;
  bool host_counts_;
  Step::Kind last_ = Step::Kind::synchronise;
  bool has_page_ = false;
  double host_ = 0;
  double device_ = 0;
  double busy_ = 0;
  std::map<std::uint32_t, double> streams_;
};

/// The measured time over the predicted one.
struct Range {
  double low;
  double high;
};

/// Returns how far out the model has been where this set the time. docs/cost_model.md says on which code.
Range range_for(Limit limit, std::string_view cause) {
  constexpr std::array weakest{advice::hot_swaps, advice::local_arrays, advice::look_back, advice::imbalance,
                               advice::one_block};
  if (std::ranges::count(weakest, cause) > 0) return {0.4, 2};
  if (cause == advice::host_pace) return {0.6, 1.7};
  switch (limit) {
    case Limit::starting: return {0.9, 1.15};
    case Limit::launches: return {0.8, 1.2};
    case Limit::traffic:
    case Limit::shared:
    case Limit::hottest: return {0.7, 1.4};
    default: return {0.65, 1.7};
  }
}

/// The time that each limit has set, by the advice that goes with it, and the range that they give together.
class Blame {
 public:
  void add(Limit limit, std::string_view advice, double us) {
    const auto index = static_cast<std::size_t>(limit);
    totals_.at(index) += us;
    by_advice_.at(index)[advice] += us;
    const Range range = range_for(limit, advice);
    low_us_ += range.low * us;
    high_us_ += range.high * us;
  }

  void explain(Prediction& prediction) const {
    const auto worst = static_cast<std::size_t>(std::ranges::max_element(totals_) - totals_.begin());
    prediction.low_us = low_us_;
    prediction.high_us = high_us_;
    prediction.binds = limit_names.at(worst);
    prediction.advice =
        std::ranges::max_element(by_advice_.at(worst), {}, [](const auto& entry) { return entry.second; })->first;
  }

 private:
  std::array<double, limit_count> totals_{};
  std::array<std::map<std::string_view, double>, limit_count> by_advice_;
  double low_us_ = 0;
  double high_us_ = 0;
};

}  // namespace

std::span<const std::string_view> term_names() { return limit_names; }

Prediction predict(const Workload& workload, const Profile& profile) {
  Prediction prediction{.brent_us = brent_us(workload, profile, &Counts::instruction_span),
                        .queued_us = brent_us(workload, profile, &Counts::queued_span)};
  for (const std::string_view name : limit_names) prediction.terms.push_back({name});

  const bool host_counts = host_sets_pace(workload);
  Timeline timeline(profile, host_counts);
  Cache cache(profile);
  Blame blame;
  double launches_us = std::max(profile.first_launch_us - profile.launch_us, 1e-3);
  prediction.machine_us = launches_us;
  for (const Step& step : workload.steps) {
    const StepTerms terms = terms_of(step, profile, cache);
    for (std::size_t i = 0; i < limit_count; ++i) prediction.terms[i].us += terms.bounds.at(i).us;
    const double before = timeline.end();
    timeline.add(step, terms);
    const double added = timeline.end() - before;
    const double own = std::min(added, terms.us());
    blame.add(terms.binding(), terms[terms.binding()].advice, own);
    launches_us += added - own;
  }
  prediction.machine_us += timeline.end();
  prediction.terms.back().us = launches_us;
  blame.add(Limit::launches, host_counts ? advice::host_pace : advice::launches, launches_us);
  blame.explain(prediction);
  if (workload.counts_are_guessed) {
    constexpr double wider = 1.5;
    prediction.low_us /= wider;
    prediction.high_us *= wider;
  }
  return prediction;
}

}  // namespace spanlab::model
