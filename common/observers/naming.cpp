#include "observers/naming.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/format.h>

namespace spanlab::observers {

using namespace emulator;

namespace {

std::int64_t first_known(std::size_t a, std::size_t b, std::size_t c = 1) {
  if (a != 0) return static_cast<std::int64_t>(a);
  return static_cast<std::int64_t>(b != 0 ? b : c);
}

/// Of the pointers that the kernel was given into this allocation, takes the last at or before the offset.
void name_by_parameter(Variable& variable, const Allocation& allocation, std::int64_t offset, const Grid& grid) {
  const ptx::FunctionInfo* names = grid.kernel.root->function->names;
  const std::vector<KernelInfo::Parameter>& layout = grid.kernel.info.parameters;
  if (names == nullptr || names->parameters.size() != layout.size()) return;
  bool found = false;
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const ptx::SourceVariable& parameter = names->parameters[index];
    Address pointer = 0;
    if (layout[index].bytes != sizeof pointer || parameter.element_bytes == 0 || parameter.name.empty() ||
        layout[index].offset + sizeof pointer > grid.launch.arguments.size()) {
      continue;
    }
    std::memcpy(&pointer, &grid.launch.arguments[layout[index].offset], sizeof pointer);
    const auto origin = static_cast<std::int64_t>(pointer - allocation.address);
    if (pointer - allocation.whole.address > allocation.whole.bytes) continue;
    if (found && origin == variable.origin) variable.alias = parameter.name;
    const bool is_better =
        origin <= offset ? origin > variable.origin || variable.origin > offset : origin < variable.origin;
    if (found && !is_better) continue;
    found = true;
    variable = {parameter.name, Window::global, origin,
                static_cast<std::int64_t>(allocation.whole.address + allocation.whole.bytes - pointer),
                first_known(parameter.element_bytes, 1)};
  }
}

}  // namespace

Site function_start(const Context& context) {
  const std::vector<Instruction>& code = context.function->code;
  const auto located =
      std::ranges::find_if(code, [](const Instruction& instruction) { return instruction.origin != 0; });
  return {&context, located == code.end() ? 0 : static_cast<std::uint32_t>(located - code.begin())};
}

Location location_of(Site site, std::string role) {
  const SourcePlace place = site.user_place();
  return {std::string(place.file), place.line, std::move(role)};
}

Location location_of(HostCall call, std::string role) { return {.role = std::move(role), .host_call = call}; }

std::string position(std::uint64_t number, Dim3 extent) {
  const Dim3 place = coordinates(number, extent);
  if (extent.z > 1) return fmt::format("({}, {}, {})", place.x, place.y, place.z);
  return extent.y > 1 ? fmt::format("({}, {})", place.x, place.y) : std::to_string(place.x);
}

std::string thread_name(const Warp& warp, unsigned lane) {
  return "thread " + position(warp.thread(lane), warp.block->grid->launch.block);
}

std::string lanes_name(LaneMask lanes) {
  std::string text = lane_count(lanes) == 1 ? "lane" : "lanes";
  for (const char* separator = " "; lanes != 0; separator = ", ") {
    const unsigned first = first_lane(lanes);
    const auto run = static_cast<unsigned>(std::countr_one(lanes >> first));
    text +=
        run == 1 ? fmt::format("{}{}", separator, first) : fmt::format("{}{}-{}", separator, first, first + run - 1);
    lanes &= ~((all_lanes >> (warp_size - run)) << first);
  }
  return text;
}

std::string whereabouts(const Block& block) {
  const Launch& launch = block.grid->launch;
  return fmt::format("(kernel `{}`, block {})", ptx::short_name(launch.kernel), position(block.number, launch.grid));
}

std::int64_t Variable::index(std::int64_t offset) const {
  const std::int64_t distance = offset - origin;
  return (distance < 0 ? distance - element_bytes + 1 : distance) / element_bytes;
}

std::string Variable::element(std::int64_t index) const {
  const char* space = "global";
  if (window != Window::global) space = window == Window::shared ? "shared" : "local";
  if (name.empty()) return fmt::format("element {} of a {} array", index, space);
  if (name.find(' ') != std::string::npos) return fmt::format("element {} of {}", index, name);
  const bool is_scalar = window != Window::global && bytes == element_bytes && index == 0;
  if (is_scalar) return fmt::format("{} `{}`", space, name);
  const std::string also = alias.empty() ? "" : fmt::format(", which is also `{}[{}]`", alias, index);
  return fmt::format("{} `{}[{}]`{}", space, name, index, also);
}

Variable global_variable(const Allocation& allocation, std::int64_t offset, unsigned access_bytes, const Grid* grid) {
  Variable variable{
      allocation.info.name, Window::global, static_cast<std::int64_t>(allocation.whole.address - allocation.address),
      static_cast<std::int64_t>(allocation.whole.bytes), first_known(allocation.info.element_bytes, access_bytes)};
  if (grid != nullptr && allocation.kind == Allocation::Kind::dynamic)
    name_by_parameter(variable, allocation, offset, *grid);
  return variable;
}

Variable shared_variable(const Grid& grid, std::uint32_t number, unsigned access_bytes) {
  const std::string& symbol = grid.program.shared_variables().at(number).name;
  const SharedPlace place = grid.shared.at(number);
  return {ptx::short_name(symbol), Window::shared, place.offset, place.bytes,
          first_known(grid.program.element_bytes(symbol), access_bytes)};
}

Variable local_variable(const Context& context, std::uint32_t offset, unsigned access_bytes) {
  const Context* owner = &context;
  while (owner->caller != nullptr && owner->local_begin > offset) owner = owner->caller;
  if (const ptx::FunctionInfo* names = owner->function->names) {
    for (const ptx::SourceVariable& local : names->locals) {
      const std::size_t begin = owner->local_begin + local.offset;
      if (offset < begin || offset >= begin + local.bytes) continue;
      return {local.name, Window::local, static_cast<std::int64_t>(begin), static_cast<std::int64_t>(local.bytes),
              first_known(local.element_bytes, local.bytes)};
    }
  }
  return {"", Window::local, owner->local_begin, owner->function->local_bytes, first_known(access_bytes, 1)};
}

std::pair<Variable, std::int64_t> accessed_variable(const Access& access, unsigned lane) {
  const Grid& grid = *access.warp.block->grid;
  const unsigned bytes = access.instruction.memory.value_bytes;
  const std::uint32_t offset = access.offsets[lane];
  if (access.window == Window::global) return {global_variable(*access.allocation, offset, bytes, &grid), offset};
  if (access.window == Window::local) {
    const std::uint32_t in_stack = local_address::stack_offset(offset);
    return {local_variable(*access.warp.running.context, in_stack, bytes), in_stack};
  }
  std::uint32_t number = 0;
  while (offset - grid.shared.at(number).offset >= grid.shared[number].bytes) ++number;
  return {shared_variable(grid, number, bytes), offset};
}

}  // namespace spanlab::observers
