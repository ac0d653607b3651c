#include "report/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/cases.hpp"
#include "support/encoding.hpp"

namespace spanlab::report {
namespace {

using result::Comparison;
using result::Contest;
using result::Crossover;
using result::Standing;

std::string size_in(const Comparison& comparison, const std::string& case_name) {
  const auto contest = std::ranges::find(comparison.contests, case_name, &Contest::case_name);
  return contest == comparison.contests.end() ? case_name : size_text(contest->n);
}

std::string change_text(const Comparison& comparison, const Crossover& it) {
  if (it.along != "n") {
    return fmt::format("{} wins on {}, {} on {} (n = {})", it.from_winner, CaseName::parse(it.from_case).series(),
                       it.to_winner, CaseName::parse(it.to_case).series(), size_in(comparison, it.to_case));
  }
  return fmt::format("{} wins up to {}, {} from {}", it.from_winner, size_in(comparison, it.from_case), it.to_winner,
                     size_in(comparison, it.to_case));
}

/// Returns a line for each crossover. Inputs that cross between the same sizes share a line.
std::vector<std::string> crossover_lines(const Comparison& comparison, const result::Judge& judge) {
  const bool has_inputs = std::ranges::any_of(
      comparison.contests, [&](const Contest& contest) { return contest.input != comparison.contests.front().input; });
  const auto text_of = [&](const Crossover& it) { return it.by == judge.key ? change_text(comparison, it) : ""; };
  std::vector<std::string> lines;
  for (const auto& [text, crossovers] : group_by(comparison.crossovers, text_of)) {
    if (text.empty()) continue;
    std::string& line = lines.emplace_back(text);
    const Crossover& first = *crossovers.front();
    if (crossovers.size() == 1 && first.n) line += fmt::format(" (near 2^{:.1f})", std::log2(*first.n));
    if (first.along != "n" || !has_inputs) continue;
    std::vector<std::string> inputs;
    for (const Crossover* crossover : crossovers) inputs.push_back(CaseName::parse(crossover->from_case).series());
    line += ", on " + listed(inputs);
  }
  return lines;
}

/// Names the variants that are never far behind the fastest, for a judge that has no crossover.
std::string leaders_text(const Comparison& comparison, const result::Judge& judge) {
  constexpr double near = 1.1;
  std::vector<std::string> leaders;
  std::vector<std::string> beaten;
  for (const Contest& contest : comparison.contests) {
    const std::vector<const Standing*> order = ranked(contest, judge);
    if (order.size() < 2) continue;
    for (const Standing* standing : order) {
      find_or_add(leaders, standing->variant);
      if (*(standing->*judge.us) > near * *(order.front()->*judge.us)) find_or_add(beaten, standing->variant);
    }
  }
  std::erase_if(leaders, [&](const std::string& name) { return std::ranges::count(beaten, name) > 0; });
  const bool has_one_size = std::ranges::all_of(
      comparison.contests, [&](const Contest& it) { return it.n == comparison.contests.front().n; });
  const std::string_view where = has_one_size ? "at this size" : "throughout";
  if (beaten.empty()) return fmt::format("no crossover: they are level {}", where);
  if (leaders.empty()) return "no clear crossover";
  return fmt::format("no crossover: {} {} {}", listed(leaders), leaders.size() == 1 ? "leads" : "share the lead",
                     where);
}

}  // namespace

std::vector<JudgeSummary> summaries_of(const Comparison& comparison) {
  std::vector<JudgeSummary> summaries;
  for (const result::Judge& judge : result::judges) {
    if (std::ranges::none_of(comparison.contests, [&](const Contest& it) { return ranked(it, judge).size() > 1; })) {
      continue;
    }
    JudgeSummary& summary =
        summaries.emplace_back(JudgeSummary{std::string(judge.name), "", crossover_lines(comparison, judge)});
    if (summary.lines.empty()) summary.lines.push_back(leaders_text(comparison, judge));
    const auto model = std::ranges::find(comparison.models, judge.key, &result::Agreement::model);
    if (model == comparison.models.end()) continue;
    summary.agreement = fmt::format("{} of {}", model->right, model->pairs);
    if (!model->worst_miss.empty()) summary.lines.push_back("worst miss: " + model->worst_miss);
    const auto same = std::ranges::find(summaries, summary.lines, &JudgeSummary::lines);
    if (&*same != &summary && summary.lines.size() > 1) summary.lines = {fmt::format("the same as by {}", same->judge)};
  }
  return summaries;
}

std::string clock_sentence(const Comparison& comparison) {
  if (comparison.clock.empty()) return "";
  if (comparison.clock == "measured")
    return fmt::format("The clock is this code, measured on the {}.", comparison.clock_gpu);
  return fmt::format("The clock is the kit's references, recorded on the {}.", comparison.clock_gpu);
}

std::string render_comparison(const Comparison& comparison, const Style& style) {
  constexpr std::size_t margin = 24;
  const auto prose = [](const std::string& text) { return wrapped(printable(text), indent, screen_width); };
  std::string text = fmt::format("{}: {}\n", style.paint(Tone::strong, comparison.id), printable(comparison.title));
  text += prose(fmt::format("Compares {}. {}", listed(comparison.variants), clock_sentence(comparison)));
  const std::vector<JudgeSummary> summaries = summaries_of(comparison);
  if (!summaries.empty()) text += style.paint(Tone::faint, "  by       pairs right  crossover") + "\n";
  for (const JudgeSummary& summary : summaries) {
    std::string lines;
    for (const std::string& line : summary.lines) lines += wrapped(printable(line), margin, screen_width);
    text += fmt::format("  {:9}{:>11}  {}", summary.judge, summary.agreement, lines.substr(margin));
  }
  return text + style.paint(Tone::strong, prose(comparison.verdict)) + prose(comparison.note) + "\n";
}

}  // namespace spanlab::report
