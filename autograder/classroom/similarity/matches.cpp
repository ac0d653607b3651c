#include "classroom/similarity/matches.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <unordered_map>

#include "classroom/similarity/fingerprints.hpp"

namespace spanlab::similarity {
namespace {

/// They are sorted, and each is there once.
using Hashes = std::vector<std::uint64_t>;

/// A file with fewer runs of its own is little more than the skeleton.
constexpr std::size_t least_runs = 20;
/// The class is taken to have this many more students, so that in a very small one not every run counts as common.
constexpr double unseen_students = 8;
/// Even a run that everyone has weighs this much, since honest work does not converge on a long file.
constexpr double least_run_bits = 0.25;
/// For each form, this many holders of its rarest runs are looked at, and the most promising are compared in full. So
/// the work grows no faster than the class.
constexpr std::size_t most_looked_at = 2000;
constexpr std::size_t most_compared = 12;
/// A form is listed with its closest few, so that the list grows no faster either.
constexpr std::size_t most_partners = 3;

Hashes hashes_of(std::string_view code, std::size_t length, const Hashes& left_out = {}) {
  Hashes hashes;
  for (const Fingerprint& it : fingerprints_of(code, length)) {
    if (!std::ranges::binary_search(left_out, it.hash)) hashes.push_back(it.hash);
  }
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return hashes;
}

/// Holds all sources that have the same runs.
struct Form {
  Hashes hashes;
  std::vector<std::size_t> sources;
  double bits = 0;
};

class MatchFinder {
 public:
  MatchFinder(std::span<const Source> sources, std::string_view skeleton, const Thresholds& thresholds)
      : sources_(sources), thresholds_(thresholds) {
    const Hashes given = hashes_of(skeleton, thresholds.run_length);
    std::map<Hashes, std::vector<std::size_t>> alike;
    for (std::size_t at = 0; at < sources.size(); ++at)
      alike[hashes_of(sources[at].text, thresholds.run_length, given)].push_back(at);
    std::size_t count = 0;
    for (const auto& [hashes, members] : alike) {
      if (hashes.size() < least_runs) continue;
      for (const std::uint64_t hash : hashes) {
        runs_[hash].holders.push_back(forms_.size());
        runs_[hash].sources += members.size();
      }
      count += members.size();
      forms_.push_back({hashes, members});
    }
    // A run weighs as much as it is surprising. Each token lies in many runs, and so the weight is spread over them.
    for (auto& [hash, run] : runs_) {
      const double odds =
          (static_cast<double>(count) + unseen_students) / std::max(2.0, static_cast<double>(run.sources));
      run.bits = std::max(least_run_bits, std::log2(odds)) / static_cast<double>(thresholds.run_length);
    }
    for (Form& form : forms_) form.bits = bits_of(form.hashes);
  }

  std::vector<Match> find() && {
    for (std::size_t form = 0; form < forms_.size(); ++form) {
      add_equal(forms_[form]);
      pair_with_closest(form);
      if (has(forms_[form].sources, Origin::reference)) pair_with_reference(form);
    }
    for (const auto& [forms, share] : pairs_) {
      const std::vector<std::size_t>& left = forms_[forms.first].sources;
      const std::vector<std::size_t>& right = forms_[forms.second].sources;
      Match match{.left = std::min(left.front(), right.front()),
                  .right = std::max(left.front(), right.front()),
                  .share = share};
      std::ranges::merge(left, right, std::back_inserter(match.sources));
      matches_.push_back(std::move(match));
    }
    std::erase_if(matches_, [&](const Match& it) { return !has(it.sources, Origin::student); });
    std::ranges::sort(matches_, {}, [](const Match& it) { return std::tuple(-it.share, it.left, it.right); });
    return std::move(matches_);
  }

 private:
  struct Run {
    std::vector<std::size_t> holders;  ///< the forms that have it
    std::size_t sources = 0;
    double bits = 0;
  };

  [[nodiscard]] double bits_of(const Hashes& hashes) const {
    double bits = 0;
    for (const std::uint64_t hash : hashes) bits += runs_.at(hash).bits;
    return bits;
  }

  [[nodiscard]] bool has(const std::vector<std::size_t>& sources, Origin origin) const {
    return std::ranges::any_of(sources, [&](std::size_t it) { return sources_[it].origin == origin; });
  }

  /// Many write a short task in the same form by themselves, but not with the same names and comments too.
  void add_equal(const Form& form) {
    if (form.sources.size() < 2) return;
    const bool stands_out = form.bits >= thresholds_.least_bits;
    std::map<std::string, std::vector<std::size_t>> sets;
    for (const std::size_t source : form.sources) {
      std::string text = stands_out ? "" : sources_[source].text;
      std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
      sets[text].push_back(source);
    }
    for (const auto& [text, set] : sets) {
      if (set.size() > 1) matches_.push_back({set, set.front(), set.back()});
    }
  }

  /// Returns nothing unless they are alike enough to be listed.
  [[nodiscard]] std::optional<double> share_of(const Form& first, const Form& second) const {
    Hashes both;
    std::ranges::set_intersection(first.hashes, second.hashes, std::back_inserter(both));
    const double bits = bits_of(both);
    const double share = bits / std::min(first.bits, second.bits);
    return bits >= thresholds_.least_bits && share >= thresholds_.least_share ? std::optional(share) : std::nullopt;
  }

  /// Returns the forms that have most of this one's rarest runs.
  [[nodiscard]] std::vector<std::size_t> candidates_for(std::size_t form) const {
    std::vector<const Run*> runs;
    for (const std::uint64_t hash : forms_[form].hashes) runs.push_back(&runs_.at(hash));
    std::ranges::stable_sort(runs, std::greater{}, &Run::bits);
    std::unordered_map<std::size_t, double> shared;
    std::size_t room = most_looked_at;
    for (const Run* run : runs) {
      for (const std::size_t other : std::span(run->holders).first(std::min(room, run->holders.size())))
        shared[other] += run->bits;
      room -= std::min(room, run->holders.size());
    }
    shared.erase(form);
    std::vector<std::pair<double, std::size_t>> ranked;
    ranked.reserve(shared.size());
    for (const auto& [other, bits] : shared) ranked.emplace_back(bits, other);
    std::ranges::sort(ranked, std::greater{});
    std::vector<std::size_t> candidates;
    for (const auto& [bits, other] : std::span(ranked).first(std::min(ranked.size(), most_compared)))
      candidates.push_back(other);
    return candidates;
  }

  void pair_with_closest(std::size_t form) {
    std::vector<std::pair<double, std::size_t>> partners;
    for (const std::size_t other : candidates_for(form)) {
      if (const std::optional<double> share = share_of(forms_[form], forms_[other]))
        partners.emplace_back(*share, other);
    }
    std::ranges::sort(partners, std::greater{});
    partners.resize(std::min(partners.size(), most_partners));
    for (const auto& [share, other] : partners) pairs_[std::minmax(form, other)] = share;
  }

  /// A reference is public, so any number may have copied it.
  void pair_with_reference(std::size_t reference) {
    for (std::size_t form = 0; form < forms_.size(); ++form) {
      const std::optional<double> share = form == reference ? std::nullopt : share_of(forms_[form], forms_[reference]);
      if (share) pairs_[std::minmax(form, reference)] = *share;
    }
  }

  std::span<const Source> sources_;
  Thresholds thresholds_;
  std::vector<Form> forms_;
  std::unordered_map<std::uint64_t, Run> runs_;
  std::map<std::pair<std::size_t, std::size_t>, double> pairs_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> find_matches(std::span<const Source> sources, std::string_view skeleton,
                                const Thresholds& thresholds) {
  return MatchFinder(sources, skeleton, thresholds).find();
}

std::set<std::uint32_t> shared_lines(std::string_view text, std::string_view other, std::string_view skeleton) {
  const std::size_t length = Thresholds{}.run_length;
  const Hashes theirs = hashes_of(other, length, hashes_of(skeleton, length));
  std::set<std::uint32_t> lines;
  for (const Fingerprint& it : fingerprints_of(text, length)) {
    if (!std::ranges::binary_search(theirs, it.hash)) continue;
    for (std::uint32_t line = it.first_line; line <= it.last_line; ++line) lines.insert(line);
  }
  return lines;
}

}  // namespace spanlab::similarity
