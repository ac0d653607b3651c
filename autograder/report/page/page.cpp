#include "report/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/cases.hpp"
#include "report/columns.hpp"
#include "report/page/sections.hpp"
#include "report/trace/trace_page.hpp"

namespace spanlab::report {
namespace {

using result::Result;
using result::Status;
using result::TaskResult;
using Table = std::vector<std::vector<Html>>;

/// Escaped text cannot hold a comment, so nothing else on a page looks like this.
constexpr std::string_view plot_mark = "<!--plot ";
constexpr std::string_view plot_mark_end = "-->";

constexpr std::string_view answers_anchor = "answers";

/// Ids are made from numbers, since a result's own text may be anything.
std::string anchor_of(std::size_t task) { return fmt::format("task-{}", task + 1); }

/// `bench` gives no points, and one case alone is no grade.
bool is_graded(const Result& result) { return result.max_score() > 0 && !result.only_case; }

Html status_badge(Status status) { return badge(tone_of(status), spaced(name_of(status))); }

bool has_section(const TaskResult& task) { return task.status != Status::not_attempted || !task.findings.empty(); }

bool any_timing(const Result& result, bool (*test)(const result::Timing&)) {
  return std::ranges::any_of(result.tasks, [&](const TaskResult& it) { return std::ranges::any_of(it.timings, test); });
}

std::string default_title(const Result& result) {
  if (result.tasks.size() == 1) return result.tasks.front().id;
  std::vector<std::string> assignments;
  for (const TaskResult& task : result.tasks) find_or_add(assignments, task.id.substr(0, task.id.find('/')));
  for (const result::Answer& answer : result.answers)
    find_or_add(assignments, answer.id.substr(0, answer.id.find('/')));
  return assignments.empty() ? "An empty result" : listed(assignments);
}

const FinalScore* override_of(const std::string& id, const PageOptions& options) {
  return options.overrides.contains(id) ? &options.overrides.at(id) : nullptr;
}

Html override_badge() { return badge(Tone::strong, "set by the instructor"); }

std::vector<FinalScore> totals_of(const Result& result, const PageOptions& options) {
  if (!options.totals.empty() || !is_graded(result)) return options.totals;
  const bool is_decided = result.status() != Status::needs_review;
  return {{"", is_decided ? std::optional(result.score()) : std::nullopt, result.max_score()}};
}

Html tiles(const Result& result, const PageOptions& options) {
  Html row;
  for (const auto& [whose, score, max_score] : totals_of(result, options))
    row += tile(score ? share(score, max_score) : "to follow", whose.empty() ? "score" : "score of " + whose);
  const auto passed = std::ranges::count(result.tasks, Status::passed, &TaskResult::status);
  if (!result.tasks.empty()) {
    row += tile(fmt::format("{} of {}", passed, result.tasks.size()),
                is_graded(result) ? "tasks passed" : "tasks gave right answers");
  }
  if (any_timing(result, [](const result::Timing& it) { return it.predicted_us.has_value(); })) {
    row +=
        tile(result.profile_gpu.value_or(result.profile.value_or("an unnamed GPU")), "the GPU of every predicted time");
  }
  row += result.gpu ? tile(*result.gpu, "the GPU of every measured time")
                    : tile("no GPU", "so no time of this code was measured");
  return element("div", {{"class", "tiles"}}, row);
}

Html summary_table(const Result& result, const PageOptions& options) {
  if (result.tasks.empty()) return {};
  const bool has_speed =
      std::ranges::any_of(result.tasks, [](const TaskResult& it) { return it.max_points.speed > 0; });
  Table table{{"task", "status"}};
  if (is_graded(result)) table[0].insert(table[0].end(), {"score", "correct", "contract", has_speed ? "speed" : ""});
  table[0].emplace_back();
  for (std::size_t i = 0; i < result.tasks.size(); ++i) {
    const TaskResult& task = result.tasks[i];
    const Html name = has_section(task) ? element("a", {{"href", "#" + anchor_of(i)}}, task.id) : Html(task.id);
    std::vector<Html>& row = table.emplace_back(std::vector{name, status_badge(task.status)});
    if (const FinalScore* given = override_of(task.id, options)) {
      row = {name, override_badge(), element("b", share(given->score, given->max_score)), "", "", ""};
    } else if (is_graded(result)) {
      row.insert(row.end(), {element("b", share(task.score(), task.max_score())),
                             share(task.points.correct, task.max_points.correct),
                             share(task.points.contract, task.max_points.contract), speed_of(task)});
    }
    row.push_back(element("span", {{"class", "faint"}}, remark_on(task)));
  }
  return folding_table(table, is_graded(result) ? "llrrrrw" : "llw");
}

Html caveats(const Result& result, const PageOptions& options) {
  std::vector<std::string> sentences;
  if (result.only_case)
    sentences.push_back(fmt::format("Only the case {} was run, so this is no grade.", *result.only_case));
  const auto is_open = [&](const TaskResult& it) {
    return it.status == Status::needs_review && !override_of(it.id, options);
  };
  const bool is_settled = !options.totals.empty() && std::ranges::all_of(options.totals, [](const FinalScore& it) {
    return it.score.has_value();
  });
  if (!is_settled && std::ranges::any_of(result.tasks, is_open)) {
    sentences.emplace_back("The kit could not decide a task that needs review. It has no score yet.");
  }
  if (result.gpu && result.profile_gpu && result.gpu != result.profile_gpu) {
    sentences.emplace_back(
        "The predictions are for another GPU than was measured. Run spanlab calibrate to profile that one.");
  }
  Html notes;
  for (const std::string& sentence : sentences)
    notes += element("div", {{"class", "note warning"}}, element("p", sentence));
  return notes;
}

Html answers_section(const Result& result, const PageOptions& options) {
  if (result.answers.empty()) return {};
  Table table{{"question", "", "score"}};
  for (const result::Answer& answer : result.answers) {
    const Html given = answer.given.empty() ? Html() : element("div", "Answered: " + element("code", answer.given));
    const Html message =
        answer.message.empty() ? Html() : element("div", {{"class", "faint lines"}}, prose(answer.message));
    const FinalScore* set = override_of(answer.id, options);
    table.push_back({element("b", answer.id) + element("div", prose(answer.question)) + given + message,
                     set ? override_badge() : badge(tone_of(answer.status), answer_status(answer)),
                     share(set ? set->score : answer.score(), answer.points)});
  }
  return element("section", {{"id", answers_anchor}},
                 element("h2", "Predict, then measure") + folding_table(table, "wlr"));
}

Html comparisons_section(const Result& result, Gallery& gallery) {
  Html section;
  for (const result::Comparison& comparison : result.comparisons) section += comparison_section(comparison, gallery);
  return section.empty() ? section
                         : element("section", element("h2", "Which model ranks as the clock does?") + section);
}

Html task_heading(const TaskResult& task, const PageOptions& options) {
  return element("h2", task.id + " " + (override_of(task.id, options) ? override_badge() : status_badge(task.status)));
}

/// Returns a failed task's findings. They stand at the top of the page, and the rest of the task further down.
Html failure_section(const Result& result, std::size_t index, const PageOptions& options) {
  const TaskResult& task = result.tasks[index];
  const std::string anchor = anchor_of(index);
  const Html more = element("a", {{"href", "#" + anchor + "-more"}}, "Its source and its costs");
  return element("section", {{"id", anchor}},
                 task_heading(task, options) + findings_section(task, anchor) +
                     (task.source.empty() ? Html() : element("p", more))) +
         "\n";
}

Html rest_of_failure(const Result& result, std::size_t index, Gallery& gallery) {
  const TaskResult& task = result.tasks[index];
  const std::string anchor = anchor_of(index);
  Html rest = source_section(task, anchor) + figures_section(task);
  rest += contract_section(task, gallery);
  rest += times_section(result, task, gallery);
  if (rest.empty()) return {};
  return element("section", {{"id", anchor + "-more"}}, element("h2", task.id + ": source and costs") + rest) + "\n";
}

/// Among several graded tasks, one with no finding gets a line, and its tables are folded away.
Html task_section(const Result& result, std::size_t index, const PageOptions& options, Gallery& gallery) {
  const TaskResult& task = result.tasks[index];
  if (!has_section(task)) return {};
  const std::string anchor = anchor_of(index);
  Html tables = figures_section(task);
  tables += times_section(result, task, gallery);
  tables += contract_section(task, gallery);
  tables += source_section(task, anchor);
  if (is_graded(result) && result.tasks.size() > 1 && task.findings.empty() && !tables.empty()) {
    const result::Timing* row = slowest_row(task);
    tables = (row != nullptr ? element("p", "Its longest time: " + time_sentence(*row) + ".") : Html()) +
             element("details", element("summary", "Its times, its contract and its source") + tables);
  }
  return element("section", {{"id", anchor}}, task_heading(task, options) + findings_section(task, anchor) + tables) +
         "\n";
}

Html footer(const Result& result, const Gallery& gallery) {
  Html text;
  if (any_timing(result, [](const result::Timing& it) { return it.prediction.has_value(); })) {
    text += element("p",
                    "Brent's bound predicts from work and span alone. The queued model also lets writes to one address "
                    "wait for each other. The machine model takes, for each launch, the largest of its terms: the one "
                    "that binds. k, M and G are thousands, millions and billions.");
  }
  if (!gallery.empty() && !has_gnuplot()) text += element("p", "There are no plots, since gnuplot is not installed.");
  std::string made = fmt::format("spanlab {}, seed {}", result.kit_version, result.seed);
  if (!result.compiler.empty()) made += ", " + result.compiler;
  if (result.sandbox) made += ", sandbox " + *result.sandbox;
  return element("footer", text + element("p", made + "."));
}

}  // namespace

Html Gallery::add(Plot plot) {
  plots_.push_back(std::move(plot));
  return Html::trusted(fmt::format("{}{}{}", plot_mark, plots_.size() - 1, plot_mark_end));
}

Html Gallery::fill(const Html& page) const {
  const std::vector<Html> drawn = draw(plots_);
  const std::string& markup = page.markup();
  std::string filled;
  std::size_t done = 0;
  for (std::size_t at = markup.find(plot_mark); at != std::string::npos; at = markup.find(plot_mark, done)) {
    filled.append(markup, done, at - done);
    done = markup.find(plot_mark_end, at) + plot_mark_end.size();
    const std::size_t i = std::stoul(markup.substr(at + plot_mark.size(), done - at));
    if (!drawn[i].empty()) filled += element("figure", drawn[i] + element("figcaption", plots_[i].title)).markup();
  }
  return Html::trusted(filled.append(markup, done));
}

std::string anchor_for(const Result& result, const std::string& id) {
  const auto task = std::ranges::find(result.tasks, id, &TaskResult::id);
  if (task == result.tasks.end()) return std::string(result.answers.empty() ? "" : answers_anchor);
  return has_section(*task) ? anchor_of(task - result.tasks.begin()) : "";
}

std::string render_html(const Result& result, const PageOptions& options) {
  const std::string title = options.title.empty() ? default_title(result) : options.title;
  Gallery gallery;
  Html body = element("header", element("div", {{"class", "faint"}}, "spanlab report") + element("h1", title));
  if (!options.note.empty()) body += element("div", {{"class", "note"}}, element("p", prose(options.note)));
  body += tiles(result, options) + caveats(result, options);
  Html failures;
  Html failures_in_full;
  Html others;
  for (std::size_t i = 0; i < result.tasks.size(); ++i) {
    if (went_wrong(result.tasks[i])) {
      failures += failure_section(result, i, options);
      failures_in_full += rest_of_failure(result, i, gallery);
    } else {
      others += task_section(result, i, options, gallery);
    }
  }
  if (!failures.empty()) body += failures + element("h2", "All tasks");
  body += summary_table(result, options) + answers_section(result, options) + failures_in_full;
  body += roofline_section(result, gallery);
  body += comparisons_section(result, gallery) + others;
  const bool has_trace = std::ranges::any_of(result.tasks, [](const TaskResult& it) { return !it.trace.empty(); });
  return html_page(title + ": spanlab report", gallery.fill(body) + footer(result, gallery),
                   has_trace ? trace_script() : "");
}

}  // namespace spanlab::report
