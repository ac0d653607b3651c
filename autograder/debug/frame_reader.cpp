#include "debug/frame_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "support/suggest.hpp"

namespace spanlab::debug {
namespace {

using Role = Variable::Role;

constexpr const char* not_set = "not set yet";
constexpr const char* not_kept = "not kept by the compiler";

Value dim3_value(emulator::Dim3 sizes) {
  const auto bytes = std::as_bytes(std::span(&sizes, 1));
  return {.type = &types::dim3(), .bytes = {bytes.begin(), bytes.end()}};
}

emulator::Dim3 coordinates(std::uint64_t number, emulator::Dim3 extent) {
  const auto part = [&](std::uint64_t unit, std::uint32_t size) {
    return static_cast<std::uint32_t>(number / unit % size);
  };
  return {part(1, extent.x), part(extent.x, extent.y), part(std::uint64_t{extent.x} * extent.y, extent.z)};
}

bool has_name(const std::vector<const Variable*>& variables, const std::string& name) {
  return std::ranges::any_of(variables, [&](const Variable* variable) { return variable->name == name; });
}

/// Calls `visit` with the variables of a frame, from its innermost scope outwards, and from the last one declared.
template <class Visit>
void for_each_variable(const CallFrame& frame, Visit visit) {
  for (const Scope* scope = frame.scope;; scope = scope->parent) {
    std::ranges::for_each(std::views::reverse(scope->variables), visit);
    if (!scope->function.empty()) return;
  }
}

}  // namespace

std::vector<NamedValue> block_variables(const replay::Launch& launch, std::uint64_t block) {
  return {{"blockIdx", dim3_value(coordinates(block, launch.grid))},
          {"blockDim", dim3_value(launch.block)},
          {"gridDim", dim3_value(launch.grid)}};
}

FrameReader::FrameReader(Timeline& timeline, Index step, unsigned lane, std::uint32_t depth)
    : timeline_(&timeline),
      view_{&timeline.replay(), step, timeline.recording().steps.at(step).warp, lane},
      frames_(std::span(timeline.stack_at(step).frames).first(depth)) {}

FrameReader FrameReader::in_lane(unsigned lane) const {
  FrameReader other = *this;
  other.view_.lane = lane;
  return other;
}

bool FrameReader::is_active() const {
  return emulator::contains(timeline_->recording().steps[view_.step].active, view_.lane);
}

std::vector<const Variable*> FrameReader::variables(Role role) const {
  std::vector<const Variable*> found;
  const auto add = [&](const Variable& variable) {
    const SourceLine here = frame().line;
    const bool is_ahead = variable.declared.file == here.file && variable.declared.number > here.number;
    if (variable.role != role || (role == Role::local && is_ahead) || has_name(found, variable.name)) return;
    found.push_back(&variable);
  };
  for (const CallFrame& each : std::views::reverse(role == Role::shared ? frames_ : frames_.last(1)))
    for_each_variable(each, add);
  for (const Variable& global : std::views::reverse(*frame().function->globals)) {
    if (global.role != Role::shared || memory_of(global) != nullptr) add(global);
  }
  std::ranges::reverse(found);
  return found;
}

Value FrameReader::value_of(const Variable& variable) const { return followed(view_, stored_value(variable)); }

Value FrameReader::stored_value(const Variable& variable) const {
  const Type& type = *variable.type;
  if (variable.storage.empty()) return missing_value(type, not_kept);
  const ptx::dwarf::Location& first = variable.storage.front().location;
  if (!first.symbol.empty()) return at_symbol(variable, first);
  if (variable.storage.size() == 1 && !variable.storage.front().register_index)
    return first.constant ? value_from_bits(type, *first.constant) : missing_value(type, not_kept);
  // In a loop, the register still holds the value of the round before.
  const bool is_being_declared = variable.role == Role::local && variable.declared == frame().line &&
                                 timeline_->precedes_assignments(frame(), variable);
  const auto bits = is_being_declared ? std::nullopt : timeline_->read_variable(view_, frame(), variable);
  return bits ? value_from_bits(type, *bits) : missing_value(type, not_set);
}

Value FrameReader::at_symbol(const Variable& variable, const ptx::dwarf::Location& location) const {
  const Type& type = *variable.type;
  const Function& function = *frame().function;
  if (location.symbol.starts_with("__local_depot")) {
    if (!function.stack_pointer) return missing_value(type, not_kept);
    const std::optional<std::uint64_t> stack = timeline_->read_register(view_, frame(), *function.stack_pointer);
    const Value value = value_at(view_, type, stack.value_or(0) + location.offset);
    return value.place ? value : missing_value(type, not_set);
  }
  if (variable.role != Role::parameter) {
    const replay::Memory* memory = memory_of(variable);
    return memory != nullptr ? value_at(view_, type, memory->address + location.offset)
                             : missing_value(type, "not used");
  }
  const std::vector<std::byte>& arguments = launch().arguments;
  std::size_t offset = 0;
  for (const ptx::Variable& parameter : function.declaration->parameters) {
    offset = emulator::round_up(offset, std::max<std::size_t>(parameter.alignment, 1));
    if (parameter.name == location.symbol && function.declaration->is_kernel &&
        offset + type.bytes <= arguments.size()) {
      const auto bytes = std::span(arguments).subspan(offset, type.bytes);
      return {.type = &type, .bytes = {bytes.begin(), bytes.end()}};
    }
    offset += parameter.bytes;
  }
  return missing_value(type, not_kept);
}

const replay::Memory* FrameReader::memory_of(const Variable& variable) const {
  namespace shared = emulator::shared_address;
  const std::string symbol(variable.storage.front().location.symbol);
  std::span<const replay::Memory> memories = timeline_->recording().memories;
  if (variable.role == Role::shared) memories = memories.subspan(block().first_shared, block().shared_count);
  const bool is_dynamic = variable.type->kind == Type::Kind::array && variable.type->count == 0;
  const auto found = std::ranges::find_if(memories, [&](const replay::Memory& memory) {
    if (variable.role != Role::shared) return memory.name == variable.name && !memory.initial.empty();
    // All `extern __shared__` arrays are one variable.
    const bool is_the_dynamic_one =
        shared::variable(static_cast<std::uint32_t>(memory.address)) == shared::dynamic_variable;
    return is_dynamic ? is_the_dynamic_one : memory.symbol == symbol;
  });
  return found == memories.end() ? nullptr : &*found;
}

std::vector<NamedValue> FrameReader::built_in_variables() const {
  const std::uint32_t thread = view_.replay->thread_of({view_.step, view_.lane});
  std::vector<NamedValue> all = block_variables(launch(), block().number);
  all.insert(all.begin(), {"threadIdx", dim3_value(coordinates(thread, launch().block))});
  const Type& number = types::integer(sizeof(std::int32_t), true);
  all.push_back({"warpSize", value_from_bits(number, emulator::warp_size)});
  return all;
}

Value FrameReader::find(const std::string& name) const {
  if (name.ends_with("Idx") || name.ends_with("Dim") || name == "warpSize") {
    for (NamedValue& built_in : built_in_variables()) {
      if (built_in.name == name) return std::move(built_in.value);
    }
  }
  std::vector<std::string> names{"threadIdx", "blockIdx", "blockDim", "gridDim"};
  for (const Role role : {Role::local, Role::parameter, Role::shared, Role::global}) {
    for (const Variable* variable : variables(role)) {
      if (variable->name == name) return value_of(*variable);
      names.push_back(variable->name);
      // The members of a class, and what a lambda has captured, need no `this->`.
      if (variable->name != "this" || variable->type->element == nullptr) continue;
      for (NamedValue& member : members_of(view_, element_of(view_, value_of(*variable), 0))) {
        if (member.name == name) return std::move(member.value);
      }
    }
  }
  throw ExpressionError(
      fmt::format("there is no variable `{}` here. {} The compiler keeps no macros, template arguments or constants "
                  "outside functions, so write their values.",
                  name, suggestion(name, names)));
}

Environment FrameReader::environment() const {
  return {view_, [this](const std::string& name) { return find(name); }};
}

}  // namespace spanlab::debug
