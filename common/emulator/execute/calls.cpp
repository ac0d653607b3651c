// Calls and returns of the functions that were not inlined.
#include "emulator/decode/passes.hpp"
#include "emulator/execute/machine.hpp"

namespace spanlab::emulator {
namespace {

void copy_rows(Warp& warp, const RowCopy& copy) {
  if (warp.follower != nullptr) warp.follower->on_rows_copied(warp, copy);
  const Registers from = warp.registers(copy.from);
  const Registers to = warp.registers(copy.to);
  for (std::size_t row = 0; row < copy.results.size(); ++row) {
    const Slot source = copy.sources[row];
    const Slot result = copy.results[row];
    if (result.bank == Bank::wide) {
      assign_lanes(to.row<std::uint64_t>(result), from.row<std::uint64_t>(source), copy.lanes);
    } else if (result.bank == Bank::narrow) {
      assign_lanes(to.row<std::uint32_t>(result), from.row<std::uint32_t>(source), copy.lanes);
    } else {
      to.set_predicate(result, from.predicate(source), copy.lanes);
    }
  }
}

/// Keeps running the lanes that call the same function as the first. The others will make the call again.
const std::string& indirect_callee(const Machine& machine, Warp& warp) {
  Path& path = warp.running;
  const auto* addresses = warp.registers(*path.context).row<Address>(path.site().instruction().sources()[0]);
  const Address address = addresses[first_lane(path.lanes)];
  LaneMask others = 0;
  for (const unsigned lane : EachLane{path.lanes}) others |= addresses[lane] != address ? lane_bit(lane) : 0;
  if (others != 0) warp.paths.push_back({path.context, path.pc, others});
  path.lanes &= ~others;
  const std::string* name = machine.grid.program.symbols().function_at(address);
  if (name == nullptr) machine.abort(Abort::Cause::bad_call, {}, warp, path.lanes);
  return *name;
}

std::string lacking_function(const std::string& name) {
  if (name.find("cudaCDP") != std::string::npos || name.starts_with("cudaLaunchDevice") ||
      name.starts_with("cudaGetParameterBuffer")) {
    return "dynamic parallelism";
  }
  return "the device function `" + ptx::demangle(name) + "`";
}

/// Null if the callee was a built-in, which has then been done.
Context* find_callee(Machine& machine, Warp& warp, const Call& called) {
  const Path& path = warp.running;
  const std::vector<Context*>& known = path.context->callees[path.site().instruction().target];
  if (!called.callee.empty() && !known.empty()) return known.front();
  if (called.product) warp.flops += called.product->flops();
  if (call_builtin(machine, warp, called)) return nullptr;

  const std::string name = called.callee.empty() ? indirect_callee(machine, warp) : called.callee;
  const Function* callee = machine.grid.program.function(name);
  if (callee == nullptr) machine.abort(Abort::Cause::unsupported, lacking_function(name), warp, path.lanes);
  if (callee->declaration->is_kernel || !same_shapes(callee->parameters, called.arguments) ||
      !same_shapes(callee->results, called.results)) {
    machine.abort(Abort::Cause::bad_call, {}, warp, path.lanes);
  }
  Context* context = machine.grid.program.callee_context(*path.context, path.pc, *callee);
  if (context == nullptr) machine.abort(Abort::Cause::stack_overflow, {}, warp, path.lanes);
  return context;
}

const Call& call_at(Site site) { return site.context->function->calls[site.instruction().target]; }

}  // namespace

void call(Machine& machine, Warp& warp) {
  Path& path = warp.running;
  const Call& called = call_at(path.site());
  Context* callee = find_callee(machine, warp, called);
  if (callee == nullptr) {
    ++path.pc;
    return;
  }
  warp.make_room(*callee);
  path.context = callee;
  path.pc = 0;
  machine.notify<&Observer::on_call>(warp);
  copy_rows(warp, {*callee->caller, called.arguments, *callee, callee->function->parameters, path.lanes});
}

void return_to_caller(Warp& warp) {
  Path& path = warp.running;
  const Context& callee = *path.context;
  const Call& called = call_at({callee.caller, callee.call_pc});
  copy_rows(warp, {callee, callee.function->results, *callee.caller, called.results, path.lanes});
  path.context = callee.caller;
  path.pc = callee.call_pc + 1;
}

}  // namespace spanlab::emulator
