#include "emulator/context.hpp"

#include "emulator/program.hpp"

namespace spanlab::emulator {
namespace {

Site call_site(Site site) { return {site.context->caller, site.context->call_pc}; }

const std::vector<ptx::SourceLine>& origin_of(Site site) {
  return site.context->function->origins[site.instruction().origin];
}

}  // namespace

Address Site::local_variable_address() const {
  const LocalVariable variable = context->function->locals[instruction().target];
  const std::uint32_t begin = context->local_begin + variable.offset;
  return local_address::of(begin, begin + variable.bytes) + instruction().memory.offset;
}

SourcePlace Site::own_place() const {
  const std::vector<ptx::SourceLine>& origin = origin_of(*this);
  return origin.empty() ? SourcePlace{} : context->program->place(origin.front());
}

SourcePlace Site::user_place() const {
  for (Site site = *this; site.context != nullptr; site = call_site(site)) {
    for (const ptx::SourceLine line : origin_of(site)) {
      if (const SourcePlace place = context->program->place(line); !place.in_library) return place;
    }
  }
  return own_place();
}

bool comes_before(Site a, Site b) {
  const bool a_is_shallower = a.context->depth < b.context->depth;
  while (a.context != b.context) {
    Site& deeper = a.context->depth >= b.context->depth ? a : b;
    deeper = call_site(deeper);
  }
  // At the same call, the one that has not made it yet goes first, to catch up.
  return a.pc != b.pc ? a.pc < b.pc : a_is_shallower;
}

}  // namespace spanlab::emulator
