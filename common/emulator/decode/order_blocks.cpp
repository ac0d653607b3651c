#include <algorithm>
#include <map>
#include <set>

#include "emulator/decode/flow_graph.hpp"
#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

using Edges = std::vector<std::vector<std::uint32_t>>;

/// The graph without the edges that close loops, and without blocks that cannot be reached.
struct ForwardGraph {
  Edges successors;
  Edges predecessors;
  std::map<std::uint32_t, std::vector<std::uint32_t>> latches;  ///< by the loop's header
  std::vector<bool> reachable;
};

ForwardGraph forward_graph(const std::vector<BasicBlock>& blocks) {
  ForwardGraph graph{Edges(blocks.size()), Edges(blocks.size()), {}, std::vector<bool>(blocks.size())};
  std::vector<bool> on_path(blocks.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> path{{0, 0}};
  graph.reachable[0] = on_path[0] = true;
  while (!path.empty()) {
    const auto [block, edge] = path.back();
    ++path.back().second;
    if (edge == blocks[block].successors.size()) {
      on_path[block] = false;
      path.pop_back();
      continue;
    }
    const std::uint32_t next = blocks[block].successors[edge];
    if (on_path[next]) {
      graph.latches[next].push_back(block);
      continue;
    }
    graph.successors[block].push_back(next);
    graph.predecessors[next].push_back(block);
    if (!graph.reachable[next]) {
      graph.reachable[next] = on_path[next] = true;
      path.emplace_back(next, 0);
    }
  }
  return graph;
}

/// The graph's edges, and one from each loop's latches to each of its exits.
Edges edges_with_loops_first(const ForwardGraph& graph, const std::vector<BasicBlock>& blocks) {
  Edges edges = graph.successors;
  Edges all_predecessors = graph.predecessors;
  for (const auto& [header, latches] : graph.latches) {
    all_predecessors[header].insert(all_predecessors[header].end(), latches.begin(), latches.end());
  }
  for (const auto& [header, latches] : graph.latches) {
    std::set<std::uint32_t> body{header};
    for (std::vector<std::uint32_t> pending = latches; !pending.empty();) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (body.insert(block).second) {
        pending.insert(pending.end(), all_predecessors[block].begin(), all_predecessors[block].end());
      }
    }
    for (const std::uint32_t block : body) {
      for (const std::uint32_t next : graph.successors[block]) {
        if (body.contains(next) || blocks[block].successors.size() < 2) continue;
        for (const std::uint32_t latch : latches) edges[latch].push_back(next);
      }
    }
  }
  return edges;
}

/// A topological order that stays as near the compiler's as it can.
std::vector<std::uint32_t> block_order(const std::vector<BasicBlock>& blocks) {
  const ForwardGraph graph = forward_graph(blocks);
  const Edges edges = edges_with_loops_first(graph, blocks);
  std::vector<std::uint32_t> unplaced_predecessors(blocks.size());
  std::set<std::uint32_t> unplaced;
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    if (graph.reachable[block]) unplaced.insert(block);
    for (const std::uint32_t next : edges[block]) ++unplaced_predecessors[next];
  }
  std::vector<std::uint32_t> order;
  std::set<std::uint32_t> ready{0};
  while (!unplaced.empty()) {
    // Nothing is ready only where a loop has two entries. Any order is correct; it just reconverges less.
    const std::uint32_t block = *(ready.empty() ? unplaced : ready).begin();
    ready.erase(block);
    unplaced.erase(block);
    order.push_back(block);
    for (const std::uint32_t next : edges[block]) {
      if (--unplaced_predecessors[next] == 0 && unplaced.contains(next)) ready.insert(next);
    }
  }
  return order;
}

bool is_jump(const Instruction& instruction) { return instruction.opcode == Opcode::branch && !instruction.guarded; }

/// A jump may be all the code that a `break` or a `return` has, and a debugger must be able to stop on that line.
bool is_kept_for_its_line(const Function& function, std::size_t place) {
  return !function.ptx_places.empty() && place > 0 && is_jump(function.code[place]) &&
         function.origins[function.code[place].origin] != function.origins[function.code[place - 1].origin];
}

/// Drops jumps to the next instruction, and turns a branch over a jump into the opposite branch.
void remove_needless_jumps(Function& function) {
  std::vector<Instruction>& code = function.code;
  std::vector<bool> is_target(code.size());
  for (const Instruction& instruction : code) {
    if (instruction.opcode == Opcode::branch) is_target[instruction.target] = true;
  }
  std::vector<bool> removed(code.size());
  for (std::size_t place = 0; place + 1 < code.size(); ++place) {
    Instruction& branch = code[place];
    if (branch.opcode != Opcode::branch || removed[place]) continue;
    if (branch.target == place + 1) {
      removed[place] = !is_kept_for_its_line(function, place);
    } else if (branch.guarded && branch.target == place + 2 && is_jump(code[place + 1]) && !is_target[place + 1]) {
      branch.guard.negated = !branch.guard.negated;
      branch.target = code[place + 1].target;
      removed[place + 1] = true;
    }
  }
  remove_instructions(function, removed);
}

}  // namespace

void order_blocks(Function& function) {
  const std::vector<BasicBlock> blocks = basic_blocks(function);
  const std::vector<std::uint32_t> order = block_order(blocks);
  std::vector<Instruction> code;
  std::vector<std::uint32_t> new_place(function.code.size());
  for (std::size_t index = 0; index < order.size(); ++index) {
    const BasicBlock& block = blocks[order[index]];
    new_place[block.begin] = static_cast<std::uint32_t>(code.size());
    code.insert(code.end(), function.code.begin() + block.begin, function.code.begin() + block.end);
    if (block.falls_through && (index + 1 == order.size() || order[index + 1] != order[index] + 1)) {
      code.push_back({.opcode = Opcode::branch, .target = block.end, .origin = code.back().origin});
    }
  }
  for (Instruction& instruction : code) {
    if (instruction.opcode == Opcode::branch) instruction.target = new_place[instruction.target];
  }
  function.code = std::move(code);
  remove_needless_jumps(function);
}

}  // namespace spanlab::emulator
