#include "observers/uninitialised/sources.hpp"

#include <utility>

#include <fmt/format.h>

namespace spanlab::observers {

using namespace emulator;

namespace {

constexpr const char* memory_advice =
    "Fresh memory often holds zeros on a GPU, so this can seem to work, but it holds whatever was there before. Write "
    "the cell first, with cudaMemset or in a kernel, and check that the writer's indices cover all that is read.";

}  // namespace

template <class Describe>
std::uint32_t Sources::number(const void* code, std::uint32_t site, const void* memory, Describe describe) {
  const auto [entry, is_new] = numbers_.try_emplace({code, site, memory}, static_cast<std::uint32_t>(sources_.size()));
  if (is_new) sources_.push_back(describe());
  return entry->second;
}

Origin Sources::unwritten_memory(const Access& access, unsigned lane, unsigned skip) {
  const Site site = access.warp.running.site();
  const std::uint32_t source = number(site.context, site.pc, access.allocation, [&] {
    const void* owner = access.allocation;
    if (access.window == Window::shared) owner = &access.warp.block->grid->kernel;
    return Source{Kind::memory, location_of(site, "it was read"), accessed_variable(access, lane).first, owner};
  });
  const std::uint32_t offset = access.offsets[lane] + skip;
  const std::int64_t index =
      sources_[source].variable.index(access.window == Window::local ? local_address::stack_offset(offset) : offset);
  return {.source = source, .index = static_cast<std::uint32_t>(index)};
}

Origin Sources::unwritten_memory(const Transfer& copy, const Variable& variable) {
  const HostCall call = copy.operation.request.call;
  return {number(nullptr, call, copy.from.allocation,
                 [&] { return Source{Kind::memory, location_of(call, "it was copied"), variable}; })};
}

Origin Sources::unset_variable(const Context& context) {
  return {number(&context, 0, &context, [&] {
    return Source{Kind::variable, location_of(function_start(context), "in the function that starts near here")};
  })};
}

Origin Sources::absent_lane(Site shuffle, unsigned lane) {
  const auto describe = [&] { return Source{Kind::absent_lane, location_of(shuffle, "the shuffle")}; };
  return {number(shuffle.context, shuffle.pc, nullptr, describe), true, false, lane};
}

Origin Sources::through_branch(Origin origin, const Warp& warp, unsigned lane) {
  origin.was_computed_with = true;
  origin.is_chosen_pointer = false;
  if (sources_[origin.source].branch) return origin;
  const auto [entry, is_new] =
      numbers_after_branch_.try_emplace({std::uint32_t{origin.source}, warp.running.context, warp.running.pc},
                                        static_cast<std::uint32_t>(sources_.size()));
  if (is_new) {
    Source source = sources_[origin.source];
    source.branch = location_of(warp.running.site(), thread_name(warp, lane) + " used it");
    source.branch_whereabouts = whereabouts(*warp.block);
    sources_.push_back(std::move(source));
  }
  origin.source = entry->second;
  return origin;
}

void Sources::report(Origin origin, std::string effect, const std::vector<Location>& use,
                     std::span<const RaceSide> user) {
  Source& source = sources_[origin.source];
  if (source.reported) return;
  // The same line is a source again for each allocation and each caller, and is still one fault. So are several
  // lines that read one array.
  for (Source& other : sources_) {
    const bool is_same_array =
        source.owner != nullptr && other.owner == source.owner && other.variable.origin == source.variable.origin;
    other.reported |= is_same_array || same_place(other.read, source.read);
  }
  Finding finding{.kind = observers::Kind::uninitialized, .locations = use};
  if (source.branch) {
    effect = fmt::format("decides a branch {}, whose outcome {}", source.branch_whereabouts, effect);
    finding.locations.insert(finding.locations.begin(), *source.branch);
  }
  if (source.kind == Kind::absent_lane) {
    finding.kind = observers::Kind::warp_mask;
    finding.message =
        fmt::format("a shuffle reads lane {}, which takes no part in it, and the value {}", origin.index, effect);
    finding.advice =
        "A lane can be read only if it makes the same call and is in the mask. A GPU may hand over what that lane's "
        "register happens to hold, which can be the right value. Let every lane shuffle, outside the branch, and use "
        "the value only where it is wanted. Lecture 4, \"Shuffles\".";
    finding.locations.insert(finding.locations.begin(), source.read);
  } else if (source.kind == Kind::variable) {
    finding.message = "a variable that was never given a value " + effect;
    finding.advice =
        "A register often starts at zero on a GPU, and the optimiser may instead delete the code that uses it. Give "
        "the "
        "variable a value where it is declared.";
    finding.locations.push_back(source.read);
  } else {
    finding.message = fmt::format("nothing wrote {}, and its value {}", source.variable.element(origin.index), effect);
    finding.advice = memory_advice;
    finding.locations.insert(finding.locations.begin(), source.read);
  }
  findings_.add(std::move(finding), user);
}

/// Padding is a few bytes after a defined one, that were never written or were copied from a local struct.
bool Sources::is_padding(const ShadowMemory& shadow, std::uint32_t offset, std::uint32_t end) const {
  constexpr std::uint32_t widest_member = 8;
  const Origin origin = shadow.origin(offset);
  const Source& source = sources_[origin.source];
  const bool may_be_padding =
      origin.source == 0 || (source.kind == Kind::memory && source.variable.window == Window::local);
  return may_be_padding && !origin.was_computed_with && offset > 0 && end - offset < widest_member;
}

void Sources::check_output(const ShadowMemory& shadow, const Allocation& allocation, std::uint32_t offset,
                           std::uint32_t bytes, const Location* copy) {
  if (shadow.is_defined(offset, bytes)) return;
  const Variable variable = global_variable(allocation, offset, 0, nullptr);
  const auto name = [&](std::uint32_t at) {
    return allocation.info.element_bytes == 0 && variable.name.empty() ? fmt::format("byte {} of a global array", at)
                                                                       : variable.element_at(at);
  };
  const std::vector<Location> use = copy != nullptr ? std::vector{*copy} : std::vector<Location>{};
  bool has_warned = false;
  for (const std::uint32_t end = offset + bytes; offset < end; ++offset) {
    if (shadow.bits(offset, 1) == 0) continue;
    const Origin origin = shadow.origin(offset);
    std::uint32_t run_end = offset + 1;
    while (run_end < end && shadow.bits(run_end, 1) != 0 && shadow.origin(run_end).source == origin.source) ++run_end;
    if (copy != nullptr && is_padding(shadow, offset, run_end)) {
      offset = run_end - 1;
      continue;
    }
    if (origin.source != 0) {
      report(origin, "reaches the output, " + name(offset), use);
      return;
    }
    if (copy == nullptr) {
      findings_.add({observers::Kind::uninitialized, Severity::error, "nothing wrote the output " + name(offset), use,
                     "An output starts as garbage, and every element must be written, the first and the last too."});
      return;
    }
    if (!std::exchange(has_warned, true)) {
      findings_.add({observers::Kind::uninitialized, Severity::warning,
                     "nothing wrote " + name(offset) + ", which is copied to the host", use, memory_advice});
    }
    offset = run_end - 1;
  }
}

}  // namespace spanlab::observers
