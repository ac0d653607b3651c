// Grades mutants of the references, and prints a line for each.
//
//   mutant_sweep [--list] [--sample COUNT] [--histories COUNT] [--seed S] [--lines FIRST-LAST] [--named TEXT] [ID ...]
//
// It fails if a mutant survives that solutions/<assignment>/harmless_mutants.txt does not explain, if one that the file
// explains is caught, or if the file explains a mutant that does not exist. `--list` grades nothing.
//
// For a wrong result it also says whether the history names the fault, and prints the history if it does not.
// `--histories` grades mutants in random order until so many have given a wrong result, and passes over the harmless
// ones. `--named` keeps the mutants whose name holds one of the texts.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include <spanlab/grading/values.hpp>

#include "grading/mutation/trial.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "testing/program.hpp"

namespace spanlab::mutation {
namespace {

struct Options {
  bool only_lists = false;
  std::size_t sample = SIZE_MAX;
  std::size_t histories = SIZE_MAX;
  std::uint64_t seed = 1;
  std::vector<std::string> names;
  unsigned first_line = 0;
  unsigned last_line = UINT32_MAX;
  std::vector<std::string> ids;
};

struct Entry {
  emulated::Submission reference;
  Mutant mutant;
  std::string name;  ///< has no line number, so that it outlives edits elsewhere in the file
};

Options options_from(const std::vector<std::string>& arguments) {
  Options options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--list") {
      options.only_lists = true;
    } else if (arguments[i] == "--sample") {
      options.sample = leading_number(arguments.at(++i));
    } else if (arguments[i] == "--histories") {
      options.histories = leading_number(arguments.at(++i));
    } else if (arguments[i] == "--seed") {
      options.seed = leading_number(arguments.at(++i));
    } else if (arguments[i] == "--named") {
      options.names.push_back(arguments.at(++i));
    } else if (arguments[i] == "--lines") {
      options.first_line = leading_number(arguments.at(++i));
      options.last_line = leading_number(after(arguments[i], "-"));
    } else {
      options.ids.push_back(arguments[i]);
    }
  }
  return options;
}

void add_entries(const emulated::Submission& reference, std::vector<Entry>& entries) {
  std::map<std::string, unsigned> repeats;
  for (Mutant& mutant : mutants_of(reference.text.value_or(""))) {
    const std::string change = mutant.new_line.ends_with("{}") ? "drop " + mutant.old_line : mutant.new_line;
    const unsigned count = ++repeats[change];
    const std::string name =
        fmt::format("{}: {}{}", reference.task->id(), change, count > 1 ? fmt::format(" ({})", count) : "");
    entries.push_back({reference, std::move(mutant), name});
  }
}

/// In the file, a comment gives the reason for the mutants that follow it.
void add_harmless(const std::filesystem::path& file, const course::Task& task, std::set<std::string>& names) {
  const std::string text = std::filesystem::exists(file) ? read_file(file) : "";
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with(task.name + ": ")) names.insert(fmt::format("{}/{}", task.assignment, line));
  }
}

std::string outcome_of(const Fate& fate, bool is_harmless) {
  if (!fate.compiles) return "does not compile";
  if (fate.survived()) return is_harmless ? "harmless" : "SURVIVED";
  if (fate.error->kind == result::Kind::unsupported) return "UNDECIDED";
  return is_harmless ? "CAUGHT, THOUGH HARMLESS" : std::string(name_of(fate.error->kind));
}

/// Counts how often the history of a wrong result names the fault.
class HistoryScore {
 public:
  void add(const Entry& entry, const result::Finding& finding) {
    const bool is_named = names_the_fault(finding, entry.reference.task->file_name(), entry.mutant);
    for (Count* count : {&all_, &by_change_[entry.mutant.change]}) {
      count->named += is_named ? 1 : 0;
      ++count->tried;
    }
    fmt::print("\t\tits history {} (case {}: {})\n", is_named ? "names the fault" : "misses the fault",
               finding.case_name, finding.message);
    for (const result::Location& at : is_named ? std::span<const result::Location>{} : finding.locations) {
      fmt::print("\t\t  {}\t{}\t{}\n", at.line, at.role, at.source);
    }
  }

  [[nodiscard]] std::size_t tried() const { return all_.tried; }

  void print() const {
    if (all_.tried == 0) return;
    fmt::print("The history names the fault of {} of {} wrong results:\n", all_.named, all_.tried);
    for (const auto& [change, count] : by_change_) {
      fmt::print("{:5} of {:3} {}\n", count.named, count.tried, description_of(change));
    }
  }

 private:
  struct Count {
    std::size_t named = 0;
    std::size_t tried = 0;
  };
  Count all_;
  std::map<Change, Count> by_change_;
};

void choose_entries(std::vector<Entry>& entries, const Options& options, const std::set<std::string>& harmless) {
  const bool wants_histories = options.histories != SIZE_MAX;
  std::erase_if(entries, [&](const Entry& it) {
    const auto is_in_name = [&](const std::string& text) { return mentions(it.name, text); };
    return it.mutant.line < options.first_line || it.mutant.line > options.last_line ||
           (!options.names.empty() && std::ranges::none_of(options.names, is_in_name)) ||
           (wants_histories && harmless.contains(it.name));
  });
  const std::size_t count = std::min(entries.size(), options.sample);
  for (std::size_t i = 0; (wants_histories || count < entries.size()) && i < count; ++i) {
    std::swap(entries[i], entries[i + grading::random_bits(options.seed, i) % (entries.size() - i)]);
  }
  entries.resize(count);
}

int sweep(const Options& options) {
  const course::Course& course = cli::testing::kit_course();
  const std::filesystem::path solutions = course.folder / "solutions";
  std::vector<Entry> entries;
  std::set<std::string> harmless;
  for (const course::Selected& selected : course.select(options.ids)) {
    add_entries(emulated::read_submission(selected, solutions), entries);
    add_harmless(solutions / selected.assignment->name / "harmless_mutants.txt", *selected.task, harmless);
  }
  bool passes = true;
  for (const std::string& name : harmless) {
    if (std::ranges::count(entries, name, &Entry::name) > 0) continue;
    fmt::print("NO SUCH MUTANT\t\t{}\n", name);
    passes = false;
  }
  choose_entries(entries, options, harmless);

  const build::Builder builder = cli::testing::caching_builder();
  std::map<std::string, unsigned> totals;
  HistoryScore histories;
  std::mutex guard;
  in_parallel(entries.size(), processor_count(), [&](std::size_t i) {
    const auto& [reference, mutant, name] = entries[i];
    if (const std::scoped_lock lock(guard); histories.tried() >= options.histories) return;
    const Fate fate = options.only_lists ? Fate{} : try_mutant(builder, reference, mutant, 1);
    const std::string outcome = options.only_lists ? "listed" : outcome_of(fate, harmless.contains(name));
    const std::scoped_lock lock(guard);
    ++totals[outcome];
    passes &= outcome == in_small_letters(outcome);
    fmt::print("{}\t{}\t{}\n", outcome, mutant.line, name);
    if (fate.error && fate.error->kind == result::Kind::wrong_result) histories.add(entries[i], *fate.error);
    static_cast<void>(std::fflush(stdout));
  });
  for (const auto& [outcome, count] : totals) fmt::print("{:5} {}\n", count, outcome);
  histories.print();
  return passes && !entries.empty() ? 0 : 1;
}

}  // namespace
}  // namespace spanlab::mutation

int main(int argc, char** argv) {
  try {
    return spanlab::mutation::sweep(spanlab::mutation::options_from({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    fmt::print(stderr, "mutant_sweep: {}\n", error.what());
    return 2;
  }
}
