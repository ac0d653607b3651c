#include "emulator/decode/flow_graph.hpp"

#include <algorithm>

#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

bool leaves_block(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return opcode == Opcode::branch || opcode == Opcode::ret || opcode == Opcode::exit || opcode == Opcode::trap ||
         opcode == Opcode::refuse;
}

/// What a block reads before writing it, and what it is sure to write.
struct BlockUse {
  std::vector<std::uint32_t> exposed;
  std::vector<std::uint32_t> written;
};

void extend(Lifetime& lifetime, std::uint32_t place) {
  lifetime.first = std::min(lifetime.first, place);
  lifetime.last = std::max(lifetime.last, place);
}

std::vector<BlockUse> block_uses(const Function& function, const std::vector<BasicBlock>& blocks,
                                 std::vector<Lifetime>& lives) {
  std::vector<BlockUse> uses(blocks.size());
  std::vector<std::uint32_t> written_in(function.register_count, Lifetime::never);
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (std::uint32_t place = blocks[block].begin; place < blocks[block].end; ++place) {
      const Instruction& instruction = function.code[place];
      const auto read = [&](Slot slot) {
        if (!is_register(slot)) return;
        extend(lives[slot.offset], place);
        if (written_in[slot.offset] != block) uses[block].exposed.push_back(slot.offset);
      };
      for_each_use(function, instruction, read);
      if (instruction.opcode == Opcode::ret) std::ranges::for_each(function.results, read);
      for_each_definition(function, instruction, [&](Slot slot) {
        extend(lives[slot.offset], place);
        if (instruction.guarded) return;
        written_in[slot.offset] = block;
        uses[block].written.push_back(slot.offset);
      });
    }
  }
  return uses;
}

}  // namespace

std::vector<BasicBlock> basic_blocks(const Function& function) {
  const std::vector<Instruction>& code = function.code;
  std::vector<bool> starts(code.size() + 1);
  starts.front() = true;
  for (std::size_t place = 0; place < code.size(); ++place) {
    if (leaves_block(code[place])) starts[place + 1] = true;
    if (code[place].opcode == Opcode::branch) starts[code[place].target] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<std::uint32_t> block_at(code.size());
  for (std::uint32_t place = 0; place < code.size(); ++place) {
    if (starts[place]) blocks.push_back({.begin = place});
    blocks.back().end = place + 1;
    block_at[place] = static_cast<std::uint32_t>(blocks.size() - 1);
  }
  for (BasicBlock& block : blocks) {
    const Instruction& last = code[block.end - 1];
    block.falls_through = (!leaves_block(last) || last.guarded) && block.end < code.size();
    if (block.falls_through) block.successors.push_back(block_at[block.end]);
    if (last.opcode == Opcode::branch) block.successors.push_back(block_at[last.target]);
  }
  return blocks;
}

/// Walks back from each block that reads a register, as far as the blocks that write it.
std::vector<Lifetime> lifetimes(const Function& function) {
  const std::vector<BasicBlock> blocks = basic_blocks(function);
  std::vector<Lifetime> lives(function.register_count);
  const std::vector<BlockUse> uses = block_uses(function, blocks, lives);

  std::vector<std::vector<std::uint32_t>> predecessors(blocks.size());
  std::vector<std::vector<std::uint32_t>> readers(lives.size());
  std::vector<std::vector<std::uint32_t>> writers(lives.size());
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (const std::uint32_t next : blocks[block].successors) predecessors[next].push_back(block);
    for (const std::uint32_t reg : uses[block].exposed) readers[reg].push_back(block);
    for (const std::uint32_t reg : uses[block].written) writers[reg].push_back(block);
  }

  std::vector<std::uint32_t> reached_by(blocks.size(), Lifetime::never);
  std::vector<std::uint32_t> writes(blocks.size(), Lifetime::never);
  for (std::uint32_t reg = 0; reg < lives.size(); ++reg) {
    for (const std::uint32_t block : writers[reg]) writes[block] = reg;
    std::vector<std::uint32_t>& pending = readers[reg];
    while (!pending.empty()) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (reached_by[block] == reg) continue;
      reached_by[block] = reg;
      extend(lives[reg], blocks[block].begin);
      if (block == 0) lives[reg].live_on_entry = true;
      for (const std::uint32_t earlier : predecessors[block]) {
        extend(lives[reg], blocks[earlier].end - 1);
        if (writes[earlier] != reg) pending.push_back(earlier);
      }
    }
  }
  return lives;
}

void remove_instructions(Function& function, const std::vector<bool>& removed) {
  std::vector<Instruction>& code = function.code;
  std::vector<std::uint32_t> new_place(code.size());
  std::uint32_t kept = 0;
  for (std::size_t place = 0; place < code.size(); ++place) {
    new_place[place] = kept;
    if (!removed[place]) code[kept++] = code[place];
  }
  code.resize(kept);
  for (Instruction& instruction : code) {
    if (instruction.opcode == Opcode::branch) instruction.target = new_place[instruction.target];
  }
}

/// In ordered code, two sides have met at the first place that no branch between them jumps over.
void find_joins(Function& function) {
  std::vector<Instruction>& code = function.code;
  for (auto place = static_cast<std::uint32_t>(code.size()); place-- > 0;) {
    if (code[place].opcode != Opcode::branch) continue;
    std::uint32_t join = std::max(code[place].target, place + 1);
    for (std::uint32_t between = place + 1; between < join && code[place].guarded; ++between) {
      if (code[between].opcode == Opcode::branch) join = std::max(join, code[between].target);
    }
    code[place].join = join;
  }
}

}  // namespace spanlab::emulator
