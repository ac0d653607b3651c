#include "run/traced/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <map>

namespace spanlab::traced {

using replay::Index;

std::string position(std::uint64_t number, emulator::Dim3 extent) {
  const std::uint64_t x = number % extent.x;
  const std::uint64_t y = number / extent.x % extent.y;
  if (extent.z > 1) return fmt::format("({}, {}, {})", x, y, number / extent.x / extent.y);
  return extent.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

Wording::Wording(const replay::Replay& replay, const std::string& op)
    : replay_(replay),
      has_ranges_(op == ops::Interval::name),
      has_real_operator_(op == ops::AddFloat::name || op == ops::Max::name),
      cells_(replay.recording().memories.size()) {
  const replay::Recording& recording = replay.recording();
  std::vector<std::map<std::uint32_t, std::uint64_t>> bytes_by_width(cells_.size());
  for (const replay::Access& access : recording.accesses) {
    const replay::Site& site = replay.site_of(access.step);
    bytes_by_width.at(access.memory)[site.value_bytes] += site.value_bytes;
    cells_[access.memory].are_real |= site.type == ptx::Type::f32 || site.type == ptx::Type::f64;
  }
  for (Index index = 0; index < cells_.size(); ++index) {
    const replay::Memory& memory = recording.memories[index];
    const std::map<std::uint32_t, std::uint64_t>& widths = bytes_by_width[index];
    const std::uint32_t element = memory.element_bytes;
    // Scratch memory is often declared as bytes, and used as something wider.
    const bool is_used_whole = memory.is_input || widths.empty() || widths.contains(element) || element > 1;
    if (std::has_single_bit(element) && element <= sizeof(std::uint64_t) && is_used_whole) {
      cells_[index].bytes = element;
    } else if (!widths.empty()) {
      cells_[index].bytes = std::ranges::max_element(widths, {}, [](const auto& it) { return it.second; })->first;
    }
  }
  // An array that no kernel touched has the type of the one that it was copied from.
  for (const replay::Transfer& copy : recording.transfers) {
    if (copy.from.memory != replay::none) cells_.at(copy.to.memory).are_real |= cells_.at(copy.from.memory).are_real;
  }
}

grading::Range Wording::range_of(std::uint64_t bits) const {
  // The low half of a pointer is at least this large, so no pointer looks like a range.
  constexpr std::uint64_t longest_input = (std::uint64_t{1} << 24) - 2;
  return has_ranges_ ? grading::Range::of(bits, longest_input) : grading::Range{};
}

std::uint32_t Wording::element_bytes(Index memory) const {
  return std::max(replay_.recording().memories.at(memory).element_bytes, cell_bytes(memory));
}

/// Scratch memory is named after a kernel's parameter, which may have pointed to another array before.
std::string Wording::array(Index memory) const {
  const replay::Recording& recording = replay_.recording();
  const replay::Memory& named = recording.memories.at(memory);
  if (named.name.empty()) return "unnamed";
  if (named.window != emulator::Window::global) return named.name;
  const auto older_namesakes = [&](const std::string& name) {
    return std::ranges::count_if(std::span(recording.memories).first(memory), [&](const replay::Memory& other) {
      return other.window == emulator::Window::global && other.name == name;
    });
  };
  const auto namesakes = older_namesakes(named.name);
  if (namesakes == 0) return named.name;
  for (const replay::Launch& launch : recording.launches) {
    for (const auto& [name, place] : launch.pointers) {
      if (place == replay::Place{memory, 0} && older_namesakes(name) == 0) return name;
    }
  }
  return fmt::format("{}#{}", named.name, namesakes + 1);
}

std::string Wording::cell(replay::Place place) const {
  const replay::Memory& memory = replay_.recording().memories.at(place.memory);
  const std::uint32_t element = element_bytes(place.memory);
  if (memory.window == emulator::Window::shared && memory.bytes == element) return array(place.memory);
  return fmt::format("{}[{}]", array(place.memory), place.offset / element);
}

std::string Wording::value(std::optional<std::uint64_t> bits, std::uint32_t bytes, Index memory) const {
  if (!bits) return "?";
  const bool is_real = memory == replay::none ? has_real_operator_ : cells_.at(memory).are_real;
  if (is_real && bytes == sizeof(float))
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(*bits)));
  if (is_real && bytes == sizeof(double)) return fmt::format("{}", std::bit_cast<double>(*bits));
  if (has_ranges_ && bytes == sizeof(std::uint64_t)) return grading::shown(ops::Interval{}, *bits);
  // PTX does not say whether a number has a sign. One that is just below zero most likely has.
  constexpr std::int64_t lowest_negative = -(1 << 20);
  const std::size_t spare_bits = (sizeof *bits - std::clamp<std::size_t>(bytes, 1, sizeof *bits)) * CHAR_BIT;
  const std::int64_t with_sign = static_cast<std::int64_t>(*bits << spare_bits) >> spare_bits;
  const bool is_negative = bytes >= sizeof(int) && with_sign < 0 && with_sign >= lowest_negative;
  return is_negative ? std::to_string(with_sign) : std::to_string(*bits);
}

std::string Wording::thread(replay::Act act) const {
  const replay::Block& block = replay_.block_of(act.step);
  const replay::Launch& launch = replay_.recording().launches.at(block.launch);
  return fmt::format("launch {}, block {}, thread {}", block.launch + 1, position(block.number, launch.grid),
                     position(replay_.thread_of(act), launch.block));
}

observers::Location Wording::line(Index step) const {
  const replay::Recording& recording = replay_.recording();
  if (recording.steps.at(step).is_host()) return recording.transfers.at(recording.steps[step].site).call;
  const replay::Line line = replay_.site_of(step).line;
  if (line.file != replay::none && !recording.code.files.at(line.file).in_library) {
    return {recording.code.files[line.file].path, line.number};
  }
  return recording.launches.at(replay_.block_of(step).launch).call;
}

}  // namespace spanlab::traced
