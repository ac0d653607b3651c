#include "classroom/roster/directory.hpp"

#include <fmt/core.h>

#include "classroom/intake/names.hpp"
#include "support/errors.hpp"
#include "support/suggest.hpp"
#include "support/text.hpp"

namespace spanlab::roster {
namespace {

std::string as_number(const std::string& name) {
  return intake::all_digits(name) ? name.substr(std::min(name.find_first_not_of('0'), name.size() - 1)) : name;
}

}  // namespace

void Directory::add(std::size_t student, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!name.empty() && by_name_[intake::folded(name)].insert(student).second) names_.push_back(name);
  }
}

void Directory::add_for_tables(std::size_t student, const std::string& id, const std::vector<std::string>& names) {
  add(student, names);
  by_id_[id].insert(student);
  for (const std::string& name : names) {
    if (intake::all_digits(name)) by_number_[as_number(name)].insert(student);
  }
}

std::size_t Directory::find(const std::string& name, const std::string& place) const {
  for (const auto& [index, key] : {std::pair(&by_id_, name), std::pair(&by_name_, intake::folded(trimmed(name))),
                                   std::pair(&by_number_, as_number(name))}) {
    const auto found = index->find(key);
    if (found == index->end()) continue;
    if (found->second.size() == 1) return *found->second.begin();
    throw InputError(
        fmt::format("{}: `{}` could be {} students. Give an id that only one has", place, name, found->second.size()));
  }
  // A number that is nearly the same is another student's, unless only its leading zeros differ.
  std::vector<std::string> candidates = names_;
  if (intake::all_digits(name))
    std::erase_if(candidates, [&](const std::string& known) { return as_number(known) != as_number(name); });
  if (candidates.empty()) throw InputError(fmt::format("{}: there is no student `{}`", place, name));
  throw InputError(fmt::format("{}: there is no student `{}`. {}", place, name, suggestion(name, candidates)));
}

}  // namespace spanlab::roster
