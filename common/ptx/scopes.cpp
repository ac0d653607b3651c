#include "ptx/scopes.hpp"

#include <ranges>

#include "ptx/constant.hpp"

namespace spanlab::ptx {

Scopes::Scopes(std::vector<Register>& registers) : registers_(registers), scopes_(1), open_{0} {}

void Scopes::open() {
  scopes_.push_back({.parent = current()});
  open_.push_back(static_cast<Id>(scopes_.size() - 1));
}

void Scopes::close() { open_.pop_back(); }

bool Scopes::declare_register(std::string_view name, Type type, unsigned vector_width,
                              std::optional<std::uint32_t> count) {
  Scope& scope = scopes_[current()];
  const Entry entry{.type = type, .vector_width = vector_width, .count = count.value_or(0)};
  return (count ? scope.families : scope.names).emplace(name, entry).second;
}

bool Scopes::declare_variable(std::string_view name, std::uint32_t index) {
  return scopes_[current()].names.emplace(name, Entry{.kind = Operand::Kind::variable, .index = index}).second;
}

bool Scopes::declare_label(std::string_view name, Operand meaning) {
  return scopes_[current()].labels.emplace(name, std::move(meaning)).second;
}

std::optional<Operand> Scopes::find(std::string_view name) {
  for (const Id id : std::views::reverse(open_)) {
    if (Entry* entry = find_in(scopes_[id], name)) return use(name, *entry);
  }
  return std::nullopt;
}

const Operand* Scopes::find_label(std::string_view name, Id from) const {
  for (Id id = from;; id = scopes_[id].parent) {
    const auto found = scopes_[id].labels.find(name);
    if (found != scopes_[id].labels.end()) return &found->second;
    if (id == 0) return nullptr;
  }
}

Scopes::Entry* Scopes::find_in(Scope& scope, std::string_view name) {
  if (const auto found = scope.names.find(name); found != scope.names.end()) return &found->second;
  const std::size_t stem_size = name.find_last_not_of("0123456789") + 1;
  const auto family = scope.families.find(name.substr(0, stem_size));
  if (family == scope.families.end()) return nullptr;
  const std::optional<std::uint64_t> number = integer_literal(name.substr(stem_size));
  if (!number || *number >= family->second.count) return nullptr;
  return &scope.names.emplace(name, family->second).first->second;
}

Operand Scopes::use(std::string_view name, Entry& entry) {
  if (!entry.index) {
    entry.index = static_cast<std::uint32_t>(registers_.size());
    registers_.insert(registers_.end(), entry.vector_width, {std::string(name), entry.type});
  }
  if (entry.vector_width == 1) return {.kind = entry.kind, .index = *entry.index};
  Operand vector{.kind = Operand::Kind::vector};
  for (unsigned i = 0; i < entry.vector_width; ++i) {
    vector.parts.push_back({.kind = Operand::Kind::reg, .index = *entry.index + i});
  }
  return vector;
}

}  // namespace spanlab::ptx
