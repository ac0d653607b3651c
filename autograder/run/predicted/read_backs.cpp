#include "run/predicted/read_backs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "run/predicted/growth.hpp"

namespace spanlab::predicted {
namespace {

using Word = std::uint32_t;

Word word_at(std::span<const std::byte> bytes, std::size_t at) {
  Word word = 0;
  std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
  return word;
}

/// Predicts one word. It often equals a variable of the input, such as the number of segments.
Word expected_word(std::span<const SampledRun> recent_runs, std::span<const Sample> samples, const SampledRun& call) {
  for (const auto& [name, value] : call.variables) {
    const auto is_it = [&name](const SampledRun& run, const Sample& sample) {
      return run.variables.contains(name) && static_cast<double>(run.variables.at(name)) == sample.count;
    };
    if (std::ranges::equal(recent_runs, samples, is_it)) return static_cast<Word>(value);
  }
  return static_cast<Word>(
      std::min<double>(std::round(fit_growth(samples).at(static_cast<double>(call.n))), UINT32_MAX));
}

}  // namespace

ReadBacks read_backs_of(const SampledRun& run) {
  ReadBacks values;
  for (const runtime::TracedStep& traced : run.trace.steps) {
    if (!traced.read_back.empty()) values.push_back(traced.read_back);
  }
  return values;
}

ReadBacks expected_read_backs(std::span<const SampledRun> runs, const SampledRun& call) {
  constexpr std::size_t most_samples = 3;
  const std::span<const SampledRun> recent_runs = runs.last(std::min(most_samples, runs.size()));
  std::vector<ReadBacks> seen;
  seen.reserve(recent_runs.size());
  for (const SampledRun& run : recent_runs) seen.push_back(read_backs_of(run));

  ReadBacks values = seen.back();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto has_it = [&](const ReadBacks& each) { return i < each.size() && each[i].size() == values[i].size(); };
    if (!std::ranges::all_of(seen, has_it)) break;
    for (std::size_t at = 0; at + sizeof(Word) <= values[i].size(); at += sizeof(Word)) {
      std::vector<Sample> samples;
      samples.reserve(recent_runs.size());
      for (std::size_t r = 0; r < recent_runs.size(); ++r) {
        samples.push_back({static_cast<double>(recent_runs[r].n), static_cast<double>(word_at(seen[r][i], at))});
      }
      const Word word = expected_word(recent_runs, samples, call);
      std::memcpy(&values[i][at], &word, sizeof word);
    }
  }
  return values;
}

bool are_near(const ReadBacks& a, const ReadBacks& b) {
  constexpr double noise = 1.4;
  return std::ranges::equal(a, b, [](const auto& first, const auto& second) {
    if (first.size() != second.size()) return false;
    for (std::size_t at = 0; at < first.size(); at += sizeof(Word)) {
      const auto [less, more] = std::minmax({word_at(first, at), word_at(second, at)});
      if (more > noise * less) return false;
    }
    return true;
  });
}

}  // namespace spanlab::predicted
