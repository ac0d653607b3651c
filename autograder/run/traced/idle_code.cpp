#include "run/traced/idle_code.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace spanlab::traced {
namespace {

using replay::Code;
using replay::Index;
using replay::Opcode;
using replay::Site;

bool is_users(const Code& code, const Site& site) {
  return site.own_line.file != replay::none && !code.files.at(site.own_line.file).in_library;
}

/// A branch matters, unless it belongs to a loop that has only arithmetic on the loop's own line in it.
bool branch_matters(const Code& code, Index index) {
  const Site& branch = code.sites[index];
  if (branch.guard == replay::none) return false;
  const Index first = std::min(index, branch.target);
  const std::span<const Site> inside = std::span(code.sites).subspan(first, std::max(index + 1, branch.target) - first);
  const auto is_arithmetic = [&](const Site& it) {
    return it.line == branch.line && (it.opcode == Opcode::compute || it.opcode == Opcode::branch);
  };
  const bool is_loop = std::ranges::any_of(inside, [&](const Site& it) { return it.target <= index; });
  return !is_loop || !std::ranges::all_of(inside, is_arithmetic);
}

/// Whether a site matters even if nothing reads its results. Library code is taken to.
bool matters_anyway(const Code& code, Index index) {
  const Site& site = code.sites[index];
  if (!is_users(code, site) || site.form == Site::Form::passing) return true;
  if (site.opcode == Opcode::branch) return branch_matters(code, index);
  return site.opcode != Opcode::compute && site.opcode != Opcode::load && site.opcode != Opcode::local_address;
}

/// Returns the sites that may read what `writer` leaves in a register. A return counts as a reader.
std::vector<Index> readers_after(const Code& code, Index writer, Index reg) {
  const auto names = [&](std::span<const replay::Operand> operands) {
    return std::ranges::count(operands, reg, &replay::Operand::reg) > 0;
  };
  std::vector<Index> readers;
  std::set<Index> starts;
  for (std::vector<Index> pending{writer + 1}; !pending.empty();) {
    Index index = pending.back();
    pending.pop_back();
    for (; index < code.sites.size(); ++index) {
      const Site& site = code.sites[index];
      if (site.guard == reg || names(code.sources(site)) || site.opcode == Opcode::ret) readers.push_back(index);
      if (site.opcode == Opcode::branch && starts.insert(site.target).second) pending.push_back(site.target);
      const bool leaves = site.opcode == Opcode::branch || site.opcode == Opcode::ret || site.opcode == Opcode::exit;
      if (site.guard == replay::none && (leaves || names(code.results(site)))) break;
    }
  }
  return readers;
}

std::vector<bool> sites_that_matter(const Code& code) {
  std::vector<bool> matters(code.sites.size());
  std::vector<std::vector<Index>> writers(code.sites.size());  // of what each site may read
  std::vector<Index> pending;
  for (Index index = 0; index < code.sites.size(); ++index) {
    matters[index] = matters_anyway(code, index);
    if (matters[index]) pending.push_back(index);
    for (const replay::Operand& result :
         matters[index] ? std::span<replay::Operand>{} : code.results(code.sites[index])) {
      for (const Index reader : readers_after(code, index, result.reg)) writers[reader].push_back(index);
    }
  }
  while (!pending.empty()) {
    const Index reader = pending.back();
    pending.pop_back();
    for (const Index writer : writers[reader]) {
      if (!matters[writer]) pending.push_back(writer);
      matters[writer] = true;
    }
  }
  return matters;
}

}  // namespace

std::vector<replay::Act> acts_without_effect(const replay::Replay& replay) {
  const Code& code = replay.recording().code;
  const std::vector<bool> matters = sites_that_matter(code);
  std::map<replay::Line, replay::Act> by_line;
  for (Index index = 0; index < replay.end(); ++index) {
    const replay::Step& step = replay.recording().steps[index];
    if (step.first_row == replay::none || matters.at(step.site)) continue;
    // A constant or a name for another value is no work.
    const Site& site = code.sites[step.site];
    const auto is_register = [](const replay::Operand& it) { return it.reg != replay::none; };
    if (site.form != Site::Form::copy && std::ranges::any_of(code.sources(site), is_register)) {
      by_line.try_emplace(site.line, replay::Act{index, emulator::first_lane(step.lanes)});
    }
  }
  for (Index index = 0; index < code.sites.size(); ++index) {
    if (matters[index]) by_line.erase(code.sites[index].line);
  }
  std::vector<replay::Act> acts;
  acts.reserve(by_line.size());
  for (const auto& [line, act] : by_line) acts.push_back(act);
  return acts;
}

}  // namespace spanlab::traced
