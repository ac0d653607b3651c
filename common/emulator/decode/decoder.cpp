#include "emulator/decode/decoder.hpp"

#include <algorithm>
#include <utility>

#include "emulator/address.hpp"
#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

using OperandKind = ptx::Operand::Kind;

/// Stands for the code that the decoder adds before a function's first instruction and after its last.
const ptx::Instruction no_instruction;

/// Lets decode_computation() work on slots that are already bound: an operand's index is its place in the list.
class BoundSlots : public OperandBinder {
 public:
  explicit BoundSlots(std::vector<Slot> slots) : slots_(std::move(slots)) {}
  Slot source(const ptx::Operand& operand, ptx::Type /*type*/) override { return slots_.at(operand.index); }
  Slot result(const ptx::Operand& operand, ptx::Type /*type*/) override { return slots_.at(operand.index); }
  std::array<Slot, 2> halves(const ptx::Operand& /*operand*/) override { throw Unsupported("a .b128 operand here"); }
  Slot carry() override { throw Unsupported("a carry here"); }

 private:
  std::vector<Slot> slots_;
};

std::vector<bool> variables_with_address_taken(const ptx::Body& body) {
  std::vector<bool> taken(body.variables.size());
  for (const ptx::Instruction& instruction : body.instructions) {
    for (const ptx::Operand& operand : instruction.operands) {
      if (operand.kind == OperandKind::variable) taken.at(operand.index) = true;
    }
  }
  return taken;
}

}  // namespace

std::vector<KernelInfo::Parameter> parameter_layout(const ptx::Function& kernel) {
  constexpr std::size_t max_parameter_bytes = 32764;
  std::vector<KernelInfo::Parameter> layout;
  std::size_t end = 0;
  for (const ptx::Variable& parameter : kernel.parameters) {
    const std::size_t offset = round_up(end, std::max<std::size_t>(parameter.alignment, 1));
    end = offset + parameter.bytes;
    if (end > max_parameter_bytes) throw ptx::SyntaxError(kernel.body_line, "the kernel's parameters are too large");
    layout.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(parameter.bytes)});
  }
  return layout;
}

Function decode_function(const ptx::Function& declaration, const ptx::Body& body, const ptx::FunctionInfo* names,
                         Linker& linker) {
  return Decoder(declaration, body, names, linker).decode();
}

Decoder::Decoder(const ptx::Function& declaration, const ptx::Body& body, const ptx::FunctionInfo* names,
                 Linker& linker)
    : body_(body), linker_(linker), current_(&no_instruction) {
  function_.declaration = &declaration;
  function_.names = names;
  function_.origins = body.origins;
  if (function_.origins.empty()) function_.origins.emplace_back();
  function_.register_count = static_cast<std::uint32_t>(body.registers.size());
}

Function Decoder::decode() && {
  place_variables();
  std::vector<std::uint32_t> places;
  for (const ptx::Instruction& instruction : body_.instructions) {
    places.push_back(static_cast<std::uint32_t>(function_.code.size()));
    current_ = &instruction;
    guard_.reset();
    if (instruction.guard) guard_ = source(*instruction.guard, ptx::Type::pred);
    try {
      decode_instruction();
    } catch (const Unsupported& lacking) {
      function_.code.resize(places.back());
      inner_branches_.erase(inner_branches_.lower_bound(places.back()), inner_branches_.end());
      emit_refusal(lacking.what());
    }
  }
  places.push_back(static_cast<std::uint32_t>(function_.code.size()));
  current_ = &no_instruction;
  guard_.reset();
  emit(function_.declaration->is_kernel ? Opcode::exit : Opcode::ret);

  for (std::size_t place = 0; place < function_.code.size(); ++place) {
    Instruction& instruction = function_.code[place];
    if (instruction.opcode == Opcode::branch && !inner_branches_.contains(place))
      instruction.target = places.at(instruction.target);
  }
  return std::move(function_);
}

void Decoder::place_variables() {
  const ptx::Function& declaration = *function_.declaration;
  const std::size_t first_parameter = declaration.results.size();
  const std::size_t first_declared = first_parameter + declaration.parameters.size();
  const std::vector<bool> address_taken = variables_with_address_taken(body_);
  const auto layout = declaration.is_kernel ? parameter_layout(declaration) : std::vector<KernelInfo::Parameter>{};

  homes_.resize(body_.variables.size());
  for (std::uint32_t index = 0; index < homes_.size(); ++index) {
    const ptx::Variable& variable = body_.variables[index];
    const bool is_parameter = index >= first_parameter && index < first_declared;
    Home& home = homes_[index];
    if (variable.space == ptx::Space::shared) {
      home.address = linker_.shared_variable(declaration, variable);
    } else if (variable.space == ptx::Space::local) {
      home.local = add_local(variable);
    } else if (is_parameter && declaration.is_kernel) {
      home.kernel_parameter = layout[index - first_parameter].offset;
      home.address = linker_.kernel_parameters() + *home.kernel_parameter;
    } else if (variable.space == ptx::Space::param || variable.space == ptx::Space::reg) {
      home.rows = parameter_rows(variable.bytes);
      home.is_passed_in = is_parameter;
      std::vector<Slot>& signature = is_parameter ? function_.parameters : function_.results;
      if (index < first_declared) signature.insert(signature.end(), home.rows.begin(), home.rows.end());
      if (is_parameter && address_taken[index]) {
        home.local = add_local(variable);
        spill_parameter(home, index);
      }
    }
  }
}

void Decoder::decode_instruction() {
  if (decode_move() || decode_local_variable_address() || decode_phase_barrier() || decode_matrix() ||
      decode_memory() || decode_control() || decode_exchange()) {
    return;
  }
  const std::optional<Computation> computation = decode_computation(*current_, *this);
  if (!computation) throw Unsupported("the instruction `" + current_->spelling() + "`");
  Instruction& instruction = emit(Opcode::compute);
  instruction.operands = *computation;
  instruction.is_product = current_->opcode == "mul" && std::ranges::none_of(current_->types(), ptx::is_float);
  instruction.is_division = (current_->opcode == "div" || current_->opcode == "rem") && !current_->has("approx");
  instruction.flops = flops_of(*current_);
  instruction.cost = machine_cost_of(*current_);
}

/// Plain moves are told apart from other computations so that they can be folded away.
bool Decoder::decode_move() {
  const bool negates = current_->opcode == "not" && current_->has("pred");
  if (current_->opcode != "mov" && !negates) return false;
  const bool packs = operand(0).kind == OperandKind::vector || operand(1).kind == OperandKind::vector;
  if (packs || current_->has("b128")) return false;
  Slot from = source(operand(1), only_type());
  from.negated = from.negated != negates;
  emit_copy(result(operand(0), only_type()), from);
  return true;
}

Instruction& Decoder::emit(Opcode opcode) {
  Instruction& instruction = function_.code.emplace_back();
  instruction.opcode = opcode;
  instruction.origin = current_->origin < function_.origins.size() ? current_->origin : 0;
  instruction.guarded = guard_.has_value();
  instruction.guard = guard_.value_or(Slot{});
  return instruction;
}

void Decoder::emit_copy(Slot to, Slot from) {
  if (!same_shape(to, from)) malformed("its operands differ in width");
  Instruction& copy = emit(Opcode::compute);
  copy.operands = copy_computation(to, from);
  copy.is_copy = true;
}

void Decoder::emit_computation(std::string_view spelling, Slot result, std::initializer_list<Slot> sources) {
  ptx::Instruction instruction;
  for (std::size_t begin = 0; begin < spelling.size();) {
    const std::string_view word = spelling.substr(begin, spelling.find('.', begin) - begin);
    (begin == 0 ? instruction.opcode : instruction.modifiers.emplace_back()) = word;
    begin += word.size() + 1;
  }
  std::vector<Slot> slots{result};
  slots.insert(slots.end(), sources);
  for (std::uint32_t index = 0; index < slots.size(); ++index) {
    instruction.operands.push_back({.kind = OperandKind::reg, .index = index});
  }
  BoundSlots binder(std::move(slots));
  const std::optional<Computation> computation = decode_computation(instruction, binder);
  if (!computation) throw Unsupported("the instruction `" + current_->spelling() + "`");
  emit(Opcode::compute).operands = *computation;
}

std::size_t Decoder::emit_inner_branch(std::uint32_t target) {
  emit(Opcode::branch).target = target;
  inner_branches_.insert(function_.code.size() - 1);
  return function_.code.size() - 1;
}

void Decoder::emit_refusal(std::string what) {
  emit(Opcode::refuse).target = static_cast<std::uint32_t>(function_.refusals.size());
  function_.refusals.push_back(std::move(what));
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= current_->operands.size()) malformed("an operand is missing");
  return current_->operands[index];
}

ptx::Type Decoder::only_type() const {
  const std::vector<ptx::Type> types = current_->types();
  if (types.size() != 1) malformed("it needs exactly one type");
  return types.front();
}

void Decoder::malformed(const std::string& problem) const {
  throw ptx::SyntaxError(current_->text_line, "in `" + current_->spelling() + "`: " + problem);
}

}  // namespace spanlab::emulator
