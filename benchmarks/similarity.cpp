// Measures the list of similar submissions: how many disguised copies it has, how many independent pairs, and its time.
// Run it in the repository's root. docs/similarity.md says how the set is made.
//
//   similarity_sweep [FOLDER...]    further solutions in these folders join the written ones, by their `// task: ` line
//   similarity_sweep --sweep        the same set under other thresholds, with other random choices
//   similarity_sweep --write DIR N  writes a class of N for `spanlab grade`, in which each tenth is a copy of the one
//   before
#include <fmt/core.h>

#include <ctime>

#include "classroom/similarity/matches.hpp"
#include "similarity_set.hpp"
#include "support/files.hpp"

namespace spanlab::similarity {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> tasks{"logical_or/scatter", "scan/hillis_steele", "scan/blelloch"};

std::string choices_for(const std::string& task) {
  return read_file(fmt::format("solutions/similarity/{}.choices", after(task, "/")));
}

std::string skeleton_of(const std::string& task) { return read_file("assignments/" + task + ".cuh"); }

struct Rate {
  std::size_t listed = 0;
  std::size_t all = 0;

  void count(bool is_listed) {
    listed += is_listed ? 1 : 0;
    ++all;
  }
  [[nodiscard]] std::string text() const {
    return fmt::format("{:.2f}% of {}", 100.0 * static_cast<double>(listed) / static_cast<double>(all), all);
  }
};

struct Rates {
  Rate disguised;
  Rate reworked;
  Rate independent;

  void print(const std::string& label) const {
    fmt::print("| {} | {} | {} | {} |\n", label, disguised.text(), reworked.text(), independent.text());
  }
};

/// Adds a copy of each of `copied` to the independent sources. A copy counts only if it is listed with its own
/// original.
void try_class(std::vector<Source> sources, const std::vector<std::pair<std::size_t, bool>>& copied,
               const std::string& task, const Thresholds& thresholds, std::mt19937& random, Rates& rates) {
  const std::size_t honest = sources.size();
  Disguiser disguiser(random);
  for (const auto& [original, is_reworked] : copied) {
    const std::string text = sources[original].text;
    sources.push_back({is_reworked ? disguiser.reworked(text) : disguiser.disguised(text)});
  }
  std::set<std::pair<std::size_t, std::size_t>> listed;
  for (const Match& match : find_matches(sources, skeleton_of(task), thresholds)) {
    for (const std::size_t first : match.sources) {
      for (const std::size_t second : match.sources) listed.emplace(first, second);
    }
  }
  for (std::size_t i = 0; i < copied.size(); ++i)
    (copied[i].second ? rates.reworked : rates.disguised).count(listed.contains({copied[i].first, honest + i}));
  for (std::size_t second = 0; second < honest; ++second) {
    for (std::size_t first = 0; first < second; ++first) rates.independent.count(listed.contains({first, second}));
  }
}

/// Tries classes of one size, with 1,200 students in all. A tenth are copied in disguise, and a tenth are reworked.
void try_generated(const std::string& task, std::size_t size, double skew, const Thresholds& thresholds, unsigned seed,
                   Rates& rates) {
  std::mt19937 random(seed);
  const std::string choices = choices_for(task);
  for (std::size_t students = 0; students < 1200; students += size) {
    std::vector<Source> sources;
    while (sources.size() < size) sources.push_back({Author(random, skew).write(choices)});
    std::vector<std::pair<std::size_t, bool>> copied;
    while (copied.size() < size / 5) copied.emplace_back(copied.size(), copied.size() % 2 == 1);
    try_class(sources, copied, task, thresholds, random, rates);
  }
}

/// Tries the solutions that were written one by one: the references, the whole variants, and those in `folders`.
Rates try_written(std::vector<std::string> folders, const Thresholds& thresholds) {
  folders.emplace_back("solutions");
  std::set<fs::path> files;
  for (const std::string& folder : folders) files.insert(fs::recursive_directory_iterator(folder), {});
  std::map<std::string, std::vector<Source>> by_task;
  for (const fs::path& file : files) {
    if (file.extension() != ".cuh") continue;
    const std::string text = read_file(file);
    const bool is_named = mentions(text, "// task: ");
    const std::string task = is_named ? std::string(between(text, "// task: ", "\n"))
                                      : (file.parent_path().filename() / file.stem()).string();
    if (fs::exists("assignments/" + task + ".cuh") && (!is_named || mentions(text, "// expect: passed")))
      by_task[task].push_back({text});
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the figures must repeat
  Rates rates;
  for (const auto& [task, sources] : by_task) {
    std::vector<std::pair<std::size_t, bool>> copied;
    while (copied.size() < 2 * sources.size()) copied.emplace_back(copied.size() / 2, copied.size() % 2 == 1);
    try_class(sources, copied, task, thresholds, random, rates);
  }
  return rates;
}

void measure(const std::vector<std::string>& folders) {
  fmt::print("| set | disguised copies | reworked copies | independent pairs |\n");
  for (const std::string& task : tasks) {
    for (const double skew : {1, 2}) {
      for (const std::size_t size : {10, 30, 300}) {
        Rates rates;
        try_generated(task, size, skew, {}, 2, rates);
        rates.print(fmt::format("{}, skew {}, classes of {}", task, skew, size));
      }
    }
  }
  try_written(folders, {}).print("written one by one");
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const std::string choices = choices_for(tasks.back());
  std::vector<Source> sources;
  for (const std::size_t size : {300, 3000}) {
    while (sources.size() < size) sources.push_back({Author(random).write(choices)});
    const std::clock_t start = std::clock();
    const std::size_t count = find_matches(sources, skeleton_of(tasks.back())).size();
    fmt::print("{} files of {}: {:.3f} s of processor time, {} entries\n", size, tasks.back(),
               static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, count);
  }
}

void sweep() {
  fmt::print("| run length, least bits, least share | disguised copies | reworked copies | independent pairs |\n");
  for (const Thresholds& it :
       {Thresholds{8, 10, 0.8}, {8, 15, 0.8}, {8, 20, 0.8}, {8, 15, 0.7}, {8, 15, 0.9}, {12, 15, 0.7}}) {
    for (const double skew : {1, 2}) {
      for (const std::size_t size : {10, 300}) {
        Rates rates;
        for (const std::string& task : tasks) try_generated(task, size, skew, it, 1, rates);
        rates.print(fmt::format("{}, {}, {}; skew {}, classes of {}", it.run_length, it.least_bits, it.least_share,
                                skew, size));
      }
    }
  }
}

void write_class(const fs::path& folder, std::size_t size) {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
  for (const std::string& task : tasks) {
    std::string text;
    for (std::size_t student = 1; student <= size; ++student) {
      text = student % 10 == 0 ? Disguiser(random).disguised(text) : Author(random).write(choices_for(task));
      write_file(folder / std::to_string(student) / (task + ".cuh"), text);
    }
  }
}

}  // namespace
}  // namespace spanlab::similarity

int main(int count, char** arguments) {
  using namespace spanlab::similarity;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 3 && words[0] == "--write") {
    write_class(words[1], std::stoul(words[2]));
  } else if (words.size() == 1 && words[0] == "--sweep") {
    sweep();
  } else {
    measure(words);
  }
}
