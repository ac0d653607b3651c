#include "run/traced/suspects.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

namespace spanlab::traced {

void Suspects::add(Suspect suspect) {
  if (suspect.line.file.empty() || suspect.line.line == 0) return;
  // Host code and device code spell the folder of one file in different ways.
  suspect.line.file = std::filesystem::path(suspect.line.file).filename();
  const auto known = std::ranges::find_if(all_, [&](const Suspect& it) { return same_place(it.line, suspect.line); });
  if (known == all_.end()) {
    all_.push_back(std::move(suspect));
  } else if (suspect.weight > known->weight) {
    *known = std::move(suspect);
  }
}

std::vector<Suspect> Suspects::shown() const {
  std::vector<Suspect> shown = all_;
  std::ranges::stable_sort(shown, std::greater{}, &Suspect::weight);
  shown.resize(std::min(shown.size(), most_suspects));
  if (!shown.empty()) std::ranges::stable_sort(shown.begin() + 1, shown.end(), std::greater{}, &Suspect::act);
  return shown;
}

}  // namespace spanlab::traced
