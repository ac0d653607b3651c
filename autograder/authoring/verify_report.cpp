/// @file
/// Shows a verification as text and as JSON.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "authoring/verify.hpp"
#include "support/encoding.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace spanlab::authoring {
namespace {

using Entry = Verification::Entry;
using report::Tone;

constexpr int verification_format = 1;
constexpr std::array shown_verdicts{Verdict::passed, Verdict::note, Verdict::failed, Verdict::skipped,
                                    Verdict::undecided};

std::string part_of(const Entry& entry) { return std::string(before(entry.name, "/")); }

std::string painted(Verdict verdict, std::string_view text, const report::Style& style) {
  constexpr std::array tones{Tone::good, Tone::faint, Tone::doubtful, Tone::bad, Tone::bad};
  return style.paint(tones.at(static_cast<std::size_t>(verdict)), text);
}

std::string render_entry(const Entry& entry, const report::Style& style) {
  const Outcome& outcome = entry.outcome;
  std::string text = fmt::format("{}: {}\n", style.paint(Tone::strong, printable(entry.name)),
                                 painted(outcome.verdict, name_of(outcome.verdict), style));
  for (const std::string& message : outcome.messages) text += wrapped(printable(message), report::indent);
  const std::size_t length = outcome.details.find_last_not_of('\n') + 1;
  return text + report::indented(outcome.details.substr(0, length), 2 * report::indent) + "\n";
}

/// It has a column for each verdict that some item got.
std::string render_parts(const std::vector<Entry>& entries, const report::Style& style) {
  const auto verdict_of = [](const Entry& entry) { return entry.outcome.verdict; };
  const auto by_part = group_by(entries, part_of);
  std::vector<std::vector<std::string>> rows{{style.paint(Tone::faint, "part")}};
  for (const auto& [part, members] : by_part) rows.push_back({part});
  for (const Verdict verdict : shown_verdicts) {
    if (std::ranges::count(entries, verdict, verdict_of) == 0) continue;
    rows.front().push_back(style.paint(Tone::faint, name_of(verdict)));
    for (std::size_t i = 0; i < by_part.size(); ++i) {
      const auto count =
          std::ranges::count(by_part[i].second, verdict, [&](const Entry* it) { return verdict_of(*it); });
      rows[i + 1].push_back(count == 0 ? "" : painted(verdict, std::to_string(count), style));
    }
  }
  return report::table(rows, "lrrrrr", 0);
}

std::string last_line(const Verification& verification) {
  const auto failed = std::ranges::find(verification.entries, Verdict::failed,
                                        [](const Entry& entry) { return entry.outcome.verdict; });
  switch (verification.verdict()) {
    case Verdict::undecided: return "Not verified: the machine or the kit failed. Mend that, and run it again.";
    case Verdict::failed:
      return fmt::format("Not verified. To run one item again, add --only {}", shell_word(failed->name));
    case Verdict::note: return "Verified. The notes say what would make it better.";
    default: return "Verified.";
  }
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr auto names = std::to_array<std::string_view>({"passed", "skipped", "note", "failed", "undecided"});
  return names.at(static_cast<std::size_t>(verdict));
}

std::string render(const Verification& verification, const report::Style& style) {
  std::string text;
  // The failures come last, where they are seen.
  for (const Verdict verdict : {Verdict::note, Verdict::failed, Verdict::undecided}) {
    for (const Entry& entry : verification.entries) {
      if (entry.outcome.verdict == verdict) text += render_entry(entry, style);
    }
  }
  text += render_parts(verification.entries, style);
  if (verification.mutants_left_out > 0) {
    text += fmt::format("The sample left out {} of the mutants. --mutants all grades them.\n",
                        verification.mutants_left_out);
  }
  return text + style.paint(Tone::strong, printable(last_line(verification))) + "\n";
}

std::string to_json(const Verification& verification) {
  using Json = nlohmann::ordered_json;
  Json items = Json::array();
  for (const Entry& entry : verification.entries) {
    const Outcome& outcome = entry.outcome;
    Json item{{"name", entry.name},
              {"part", part_of(entry)},
              {"assignment", between(entry.name, "/", "/")},
              {"status", name_of(outcome.verdict)},
              {"remark", outcome.remark},
              {"messages", outcome.messages},
              {"details", outcome.details}};
    if (const std::optional<MutantFate>& mutant = outcome.mutant) {
      item["mutant"] = {
          {"line", mutant->line},
          {"change", mutant->change},
          {"fate", mutant->fate},
          {"history_names_line", mutant->history_names_line ? Json(*mutant->history_names_line) : Json()}};
    }
    items.push_back(std::move(item));
  }
  const Verdict verdict = verification.verdict();
  const Json whole{{"format", verification_format},
                   {"kit_version", build::kit_version()},
                   {"course", verification.course.string()},
                   {"seed", verification.seed},
                   {"status", name_of(verdict > Verdict::note ? verdict : Verdict::passed)},
                   {"mutants_left_out", verification.mutants_left_out},
                   {"items", items}};
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spanlab::authoring
