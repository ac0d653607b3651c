#include <algorithm>

#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

constexpr std::size_t max_callee_instructions = 400;
constexpr std::size_t max_caller_instructions = 20000;

/// A function with local memory keeps its call, which is what gives it a frame.
bool can_inline(const Function& callee, const Call& call) {
  return callee.locals.empty() && callee.code.size() <= max_callee_instructions &&
         same_shapes(callee.parameters, call.arguments) && same_shapes(callee.results, call.results);
}

void append_copies(std::vector<Instruction>& code, const std::vector<Slot>& to, const std::vector<Slot>& from,
                   std::uint32_t origin) {
  for (std::size_t row = 0; row < to.size(); ++row) {
    code.push_back({.is_copy = true, .operands = copy_computation(to[row], from[row]), .origin = origin});
  }
}

template <class T>
std::uint32_t append(std::vector<T>& to, const std::vector<T>& more) {
  const auto first = static_cast<std::uint32_t>(to.size());
  to.insert(to.end(), more.begin(), more.end());
  return first;
}

/// Appends `callee` to `code`, with its registers and tables renumbered to follow the caller's.
void append_callee(Function& caller, std::vector<Instruction>& code, Function callee, const Instruction& site) {
  const auto renumber = [first = caller.register_count](Slot& slot) {
    if (is_register(slot)) slot.offset += first;
  };
  for (PtxPlace place : callee.ptx_places) {
    place.first_register += caller.register_count;
    place.call =
        place.call == PtxPlace::none ? site.origin : place.call + static_cast<std::uint32_t>(caller.origins.size());
    caller.ptx_places.push_back(place);
  }
  caller.register_count += callee.register_count;
  std::ranges::for_each(callee.parameters, renumber);
  std::ranges::for_each(callee.results, renumber);
  for (Instruction& instruction : callee.code) {
    for_each_use(callee, instruction, renumber);
    for_each_definition(callee, instruction, renumber);
  }
  for (std::vector<ptx::SourceLine>& origin : callee.origins) append(origin, caller.origins[site.origin]);

  append_copies(code, callee.parameters, caller.calls[site.target].arguments, site.origin);
  const auto first_place = static_cast<std::uint32_t>(code.size());
  const std::uint32_t first_origin = append(caller.origins, callee.origins);
  const std::uint32_t first_call = append(caller.calls, callee.calls);
  const std::uint32_t first_refusal = append(caller.refusals, callee.refusals);
  append(caller.shared_variables, callee.shared_variables);
  append(caller.functions_named, callee.functions_named);
  for (Instruction instruction : callee.code) {
    instruction.origin += first_origin;
    if (instruction.opcode == Opcode::ret) {
      instruction.opcode = Opcode::branch;
      instruction.target = static_cast<std::uint32_t>(callee.code.size());
    }
    if (instruction.opcode == Opcode::branch) instruction.target += first_place;
    if (instruction.opcode == Opcode::call) instruction.target += first_call;
    if (instruction.opcode == Opcode::refuse) instruction.target += first_refusal;
    code.push_back(instruction);
  }
  append_copies(code, caller.calls[site.target].results, callee.results, site.origin);
}

}  // namespace

bool same_shapes(const std::vector<Slot>& a, const std::vector<Slot>& b) {
  return std::ranges::equal(a, b, same_shape);
}

void inline_calls(Function& function, Linker& linker) {
  std::vector<Instruction> code;
  std::vector<std::uint32_t> new_place;
  for (const Instruction& instruction : function.code) {
    new_place.push_back(static_cast<std::uint32_t>(code.size()));
    const bool is_candidate =
        instruction.opcode == Opcode::call && !instruction.guarded && code.size() < max_caller_instructions;
    const Function* callee = is_candidate ? linker.draft(function.calls[instruction.target].callee) : nullptr;
    if (callee != nullptr && can_inline(*callee, function.calls[instruction.target])) {
      append_callee(function, code, *callee, instruction);
    } else {
      code.push_back(instruction);
    }
  }
  for (std::size_t place = 0; place < function.code.size(); ++place) {
    const Instruction& original = function.code[place];
    if (original.opcode == Opcode::branch) code[new_place[place]].target = new_place[original.target];
  }
  function.code = std::move(code);
  std::ranges::sort(function.functions_named);
  function.functions_named.erase(std::ranges::unique(function.functions_named).begin(), function.functions_named.end());
}

}  // namespace spanlab::emulator
