#include "observers/replay/code_table.hpp"

namespace spanlab::replay {
namespace {

using emulator::Context;
using emulator::Instruction;
using emulator::Slot;

/// Returns how many rows a function has in the banks before `bank`.
Index rows_before(const emulator::Function& function, std::size_t bank) {
  Index rows = 0;
  for (std::size_t lower = 0; lower < bank; ++lower) rows += function.frame[lower] / emulator::row_bytes[lower];
  return rows;
}

Site::Form form_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::exchange && is_shuffle(instruction.exchange)) return Site::Form::shuffle;
  if (instruction.is_copy) return Site::Form::copy;
  return instruction.is_selection() ? Site::Form::selection : Site::Form::other;
}

}  // namespace

Index CodeTable::first_site_of(const emulator::RowCopy& copy) {
  return copy.to.caller == &copy.from ? entry_of(copy.to).first_argument_site : entry_of(copy.from).first_result_site;
}

const CodeTable::Entry& CodeTable::entry_of(const Context& context) {
  if (const auto known = entries_.find(&context); known != entries_.end()) return known->second;
  const Index call = context.caller != nullptr ? site_of({context.caller, context.call_pc}) : none;
  const emulator::Function& function = *context.function;
  Entry& entry = entries_[&context];
  entry = {static_cast<Index>(code_.frames.size()), static_cast<Index>(code_.sites.size()), register_count_};
  register_count_ += rows_before(function, emulator::row_bytes.size());
  code_.frames.push_back({function_named(function.declaration->name), modules_[context.program], call, entry.first_site,
                          context.local_begin});
  add_statements(context, entry);
  for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) add_site({&context, pc}, entry);
  if (call != none) add_passing_sites(context, entry);
  return entry;
}

void CodeTable::add_statements(const Context& context, Entry& entry) {
  if (context.function->ptx_places.empty()) return;
  const Index call = code_.frames[entry.frame].call;
  const Index outer = call == none ? none : code_.sites[call].statement;
  entry.first_statement = static_cast<Index>(code_.statements.size());
  for (const emulator::PtxPlace& place : context.function->ptx_places) {
    code_.statements.push_back({function_named(place.function->name), place.instruction,
                                place.call == emulator::PtxPlace::none ? outer : entry.first_statement + place.call});
  }
}

void CodeTable::add_site(emulator::Site place, const Entry& entry) {
  const Context& context = *place.context;
  const Instruction& instruction = place.instruction();
  const bool has_statement = entry.first_statement != none;
  Site site{.frame = entry.frame,
            .statement = has_statement ? entry.first_statement + instruction.origin : none,
            .own_line = line_of(place.own_place()),
            .line = line_of(place.user_place()),
            .opcode = instruction.opcode,
            .form = form_of(instruction),
            .first_operand = static_cast<Index>(code_.operands.size())};
  const auto add = [&](std::span<const Slot> slots, std::uint32_t& count) {
    for (const Slot slot : slots) code_.operands.push_back(operand_of(context, slot));
    count += static_cast<std::uint32_t>(slots.size());
  };
  add(results_at(place), site.result_count);
  for (std::size_t i = 0; has_statement && i < instruction.results().size(); ++i) {
    code_.operands[site.first_operand + i].ptx_register = context.function->result_registers[place.pc][i];
  }
  add(instruction.sources(), site.source_count);
  if (site.opcode == Opcode::call) add(context.function->calls[instruction.target].arguments, site.source_count);
  if (site.opcode == Opcode::load || site.opcode == Opcode::store || site.opcode == Opcode::atomic) {
    site.type = instruction.memory.type;
    site.value_bytes = instruction.memory.value_bytes;
    site.value_count = (instruction.memory.used_bytes + site.value_bytes - 1U) / site.value_bytes;
  }
  if (instruction.guarded) site.guard = operand_of(context, instruction.guard).reg;
  if (site.opcode == Opcode::branch) {
    site.target = entry.first_site + instruction.target;
    site.join = entry.first_site + instruction.join;
  }
  code_.sites.push_back(site);
}

void CodeTable::add_passing_sites(const Context& callee, Entry& entry) {
  const Context& caller = *callee.caller;
  const emulator::Call& call = caller.function->calls[caller.function->code[callee.call_pc].target];
  const Site calling = code_.sites[code_.frames[entry.frame].call];
  const auto add = [&](const Context& to, std::span<const Slot> results, const Context& from,
                       std::span<const Slot> sources) {
    const auto first = static_cast<Index>(code_.sites.size());
    for (std::size_t row = 0; row < results.size(); ++row) {
      code_.sites.push_back({.frame = calling.frame,
                             .statement = calling.statement,
                             .own_line = calling.own_line,
                             .line = calling.line,
                             .form = Site::Form::passing,
                             .first_operand = static_cast<Index>(code_.operands.size()),
                             .result_count = 1,
                             .source_count = 1});
      code_.operands.push_back(operand_of(to, results[row]));
      code_.operands.push_back(operand_of(from, sources[row]));
    }
    return first;
  };
  entry.first_argument_site = add(callee, callee.function->parameters, caller, call.arguments);
  entry.first_result_site = add(caller, call.results, callee, callee.function->results);
}

Operand CodeTable::operand_of(const Context& context, Slot slot) {
  if (!is_register(slot)) return {.bytes = slot.bytes};
  const auto bank = static_cast<std::size_t>(slot.bank);
  const Index row = rows_before(*context.function, bank) + (slot.offset / emulator::row_bytes[bank]);
  return {entries_.at(&context).first_register + row, slot.bytes};
}

Line CodeTable::line_of(emulator::SourcePlace place) {
  if (place.file.empty()) return {};
  auto known = files_.find(place.file);
  if (known == files_.end()) {
    known = files_.emplace(place.file, static_cast<Index>(code_.files.size())).first;
    code_.files.push_back({known->first, place.in_library});
  }
  return {known->second, place.line};
}

Index CodeTable::function_named(const std::string& name) {
  const auto [known, is_new] = functions_.try_emplace(name, static_cast<Index>(code_.functions.size()));
  if (is_new) code_.functions.push_back(name);
  return known->second;
}

}  // namespace spanlab::replay
