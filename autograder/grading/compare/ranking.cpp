#include "grading/compare/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "support/format.hpp"

namespace spanlab::compare {
namespace {

using result::Comparison;
using result::Contest;
using result::Judge;
using result::ranked;
using result::Standing;
using Contests = std::vector<const Contest*>;

/// Times closer than this factor count as equal, since a clock varies by a few percent from run to run.
constexpr double clear_lead = 1.1;
/// A model tells two variants apart if it sees a clear lead, or the clock's lead raised to this power.
constexpr double part_of_lead = 0.25;
/// If the clock finds two variants equal, a model is wrong only if it sees this factor between them.
constexpr double false_lead = 1.5;
/// A model must get this share of the pairs right to rank as the clock does.
constexpr double good_share = 0.9;

/// Returns whether the model agrees with the clock. Both ratios divide the clock's slower variant by its faster.
bool agrees(double by_clock, double by_model) {
  if (by_clock >= clear_lead) return by_model >= std::min(clear_lead, std::pow(by_clock, part_of_lead));
  return by_model < false_lead && by_model > 1 / false_lead;
}

std::string ratio_text(double ratio) { return compact(std::round(ratio * 10) / 10) + "x"; }

std::string miss_text(const Contest& contest, const Standing& fast, const Standing& slow, double by_clock,
                      double by_model) {
  const std::string clock = by_clock < clear_lead
                                ? fmt::format("{} and {} are level", fast.variant, slow.variant)
                                : fmt::format("{} beats {} by {}", fast.variant, slow.variant, ratio_text(by_clock));
  const double lead = std::max(by_model, 1 / by_model);
  const std::string winner = by_model > 1 ? fast.variant : slow.variant;
  const std::string model = lead < clear_lead ? "them level" : fmt::format("{} {} ahead", winner, ratio_text(lead));
  return fmt::format("{} ({}{}n = {}); the model has {}", clock, contest.input, contest.input.empty() ? "" : ", ",
                     size_text(contest.n), model);
}

/// Counts the pairs that the model gets right, among those that the clock has at least `least_lead` apart.
result::Agreement agreement_of(const Comparison& comparison, const Judge& model, double least_lead = 0) {
  result::Agreement agreement{std::string(model.key)};
  double worst = 0;
  for (const Contest& contest : comparison.contests) {
    std::vector<const Standing*> order = ranked(contest, result::judges.front());
    std::erase_if(order, [&](const Standing* it) { return (it->*model.us).value_or(0) <= 0 || *it->clock_us <= 0; });
    for (std::size_t slow = 1; slow < order.size(); ++slow) {
      for (std::size_t fast = 0; fast < slow; ++fast) {
        const double by_clock = *order[slow]->clock_us / *order[fast]->clock_us;
        const double by_model = *(order[slow]->*model.us) / *(order[fast]->*model.us);
        const double error = std::abs(std::log(by_clock / by_model));
        if (by_clock < least_lead) continue;
        ++agreement.pairs;
        if (agrees(by_clock, by_model)) {
          ++agreement.right;
        } else if (error > worst) {
          worst = error;
          agreement.worst_miss = miss_text(contest, *order[fast], *order[slow], by_clock, by_model);
        }
      }
    }
  }
  return agreement;
}

/// Returns the logarithm of how many times as fast `a` is as `b`, or nothing if either has no time.
std::optional<double> lead_of(const Contest& contest, const Judge& judge, const std::string& a, const std::string& b) {
  const auto time_of = [&](const std::string& variant) {
    const auto found = std::ranges::find(contest.standings, variant, &Standing::variant);
    return found == contest.standings.end() ? 0 : ((*found).*judge.us).value_or(0);
  };
  if (time_of(a) <= 0 || time_of(b) <= 0) return std::nullopt;
  return std::log(time_of(b) / time_of(a));
}

/// Finds the last two sizes of `path` between which the new winner takes the lead, and interpolates the size.
void narrow_down(result::Crossover& crossover, const Contests& path, const Judge& judge) {
  for (std::size_t i = 1; i < path.size(); ++i) {
    const auto before = lead_of(*path[i - 1], judge, crossover.from_winner, crossover.to_winner);
    const auto after = lead_of(*path[i], judge, crossover.from_winner, crossover.to_winner);
    if (!before || !after || *before < 0 || *after >= 0) continue;
    crossover.from_case = path[i - 1]->case_name;
    crossover.to_case = path[i]->case_name;
    const auto low = static_cast<double>(path[i - 1]->n);
    crossover.n = std::round(low * std::pow(static_cast<double>(path[i]->n) / low, *before / (*before - *after)));
  }
}

/// Adds crossovers that have a clear lead on both sides, so that noise does not make equal variants cross.
void add_crossovers(Comparison& comparison, Contests path, const Judge& judge, const std::string& along) {
  std::erase_if(path, [&](const Contest* contest) { return ranked(*contest, judge).size() < 2; });
  const auto clearly_beats = [&](const Contest* contest, const std::string& a, const std::string& b) {
    return lead_of(*contest, judge, a, b).value_or(0) >= std::log(clear_lead);
  };
  auto start = path.begin();
  for (auto at = path.begin(); at != path.end(); ++at) {
    const std::string& winner = ranked(**at, judge).front()->variant;
    // Find the latest contest since the last crossover whose winner has clearly changed places with this one's.
    const auto earlier = std::find_if(std::reverse_iterator(at), std::reverse_iterator(start), [&](const Contest* it) {
      const std::string& old_winner = ranked(*it, judge).front()->variant;
      return clearly_beats(it, old_winner, winner) && clearly_beats(*at, winner, old_winner);
    });
    if (earlier.base() == start) continue;
    result::Crossover crossover{std::string(judge.key),
                                along,
                                (*earlier)->case_name,
                                (*at)->case_name,
                                ranked(**earlier, judge).front()->variant,
                                winner};
    if (along == "n") narrow_down(crossover, {earlier.base() - 1, at + 1}, judge);
    comparison.crossovers.push_back(std::move(crossover));
    start = at;
  }
}

/// Returns the lower share of right pairs, of all or of the clear ones, so that easy ties cannot hide real misses.
double share_right(const Comparison& comparison, const Judge& model) {
  double share = 1;
  for (const double least_lead : {0.0, clear_lead}) {
    const result::Agreement it = agreement_of(comparison, model, least_lead);
    if (it.pairs > 0) share = std::min(share, static_cast<double>(it.right) / static_cast<double>(it.pairs));
  }
  return share;
}

std::string verdict_on(const Comparison& comparison) {
  if (comparison.models.empty()) return "";
  const std::span models = std::span(result::judges).subspan(1);
  const auto share = [&](const Judge& model) { return share_right(comparison, model); };
  const double best = share(std::ranges::max(models, {}, share));
  std::vector<std::string> good;
  std::vector<std::string> others;
  for (const Judge& model : models) {
    (share(model) >= std::min(best, good_share) ? good : others).emplace_back(model.name);
  }
  if (best < good_share && others.empty()) return "No model ranks these as the clock does.";
  if (best < good_share) return fmt::format("No model ranks all these as the clock does. Nearest: {}.", listed(good));
  if (others.empty()) return "All three models rank these as the clock does.";
  return fmt::format("The {} {} these as the clock does; {} {} not.", listed(good),
                     good.size() == 1 ? "model ranks" : "models rank", listed(others),
                     others.size() == 1 ? "does" : "do");
}

}  // namespace

void rank(Comparison& comparison) {
  const auto inputs = group_by(comparison.contests, [](const Contest& contest) { return contest.input; });
  for (const Judge& judge : result::judges) {
    for (const auto& [input, path] : inputs) add_crossovers(comparison, path, judge, "n");
    add_crossovers(comparison, result::across_inputs(comparison), judge, "input");
    if (judge.key == result::judges.front().key) continue;
    result::Agreement agreement = agreement_of(comparison, judge);
    if (agreement.pairs > 0) comparison.models.push_back(std::move(agreement));
  }
  comparison.verdict = verdict_on(comparison);
}

}  // namespace spanlab::compare
