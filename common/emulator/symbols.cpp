#include "emulator/symbols.hpp"

#include <algorithm>

#include "emulator/address.hpp"
#include "emulator/compute/computation.hpp"
#include "ptx/debug_info.hpp"

namespace spanlab::emulator {
namespace {

constexpr Address function_spacing = 16;

}  // namespace

std::pair<Allocation&, bool> Symbols::variable(const ptx::Variable& declaration) {
  Allocation*& allocation =
      variables_[{declaration.name + ' ' + std::to_string(declaration.bytes), declaration.initial}];
  if (allocation != nullptr) return {*allocation, false};
  const auto kind = declaration.space == ptx::Space::constant ? Allocation::Kind::constant : Allocation::Kind::variable;
  allocation = memory_.allocate(declaration.bytes, kind, {.name = ptx::short_name(declaration.name)});
  if (allocation == nullptr) throw Unsupported("a variable as large as `" + declaration.name + "`");
  std::copy_n(declaration.initial.begin(), std::min(declaration.initial.size(), declaration.bytes),
              allocation->storage);
  return {*allocation, true};
}

Address Symbols::function_address(const std::string& name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(functions_, name) - functions_.begin());
  if (index == functions_.size()) functions_.push_back(name);
  return window_base(Window::function) + (index * function_spacing);
}

const std::string* Symbols::function_at(Address address) const {
  const Address offset = address - window_base(Window::function);
  if (offset % function_spacing != 0 || offset / function_spacing >= functions_.size()) return nullptr;
  return &functions_[offset / function_spacing];
}

}  // namespace spanlab::emulator
