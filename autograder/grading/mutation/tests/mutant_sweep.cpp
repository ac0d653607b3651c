// Grades mutants of the references, and prints a line for each.
//
//   mutant_sweep [--list] [--sample COUNT] [--lines FIRST-LAST] [ID ...]
//
// It fails if a mutant survives that solutions/<assignment>/harmless_mutants.txt does not explain, if one that the file
// explains is caught, or if the file explains a mutant that does not exist. `--list` grades nothing.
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
  std::erase_if(entries, [&](const Entry& it) {
    return it.mutant.line < options.first_line || it.mutant.line > options.last_line;
  });
  for (std::size_t i = 0; options.sample < entries.size() && i < options.sample; ++i) {
    std::swap(entries[i], entries[i + grading::random_bits(1, i) % (entries.size() - i)]);
  }
  entries.resize(std::min(entries.size(), options.sample));

  const build::Builder builder = cli::testing::caching_builder();
  std::map<std::string, unsigned> totals;
  std::mutex guard;
  in_parallel(entries.size(), processor_count(), [&](std::size_t i) {
    const auto& [reference, mutant, name] = entries[i];
    const Fate fate = options.only_lists ? Fate{} : try_mutant(builder, reference, mutant, 1);
    const std::string outcome = options.only_lists ? "listed" : outcome_of(fate, harmless.contains(name));
    const std::scoped_lock lock(guard);
    ++totals[outcome];
    passes &= outcome == in_small_letters(outcome);
    fmt::print("{}\t{}\t{}\n", outcome, mutant.line, name);
    static_cast<void>(std::fflush(stdout));
  });
  for (const auto& [outcome, count] : totals) fmt::print("{:5} {}\n", count, outcome);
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
