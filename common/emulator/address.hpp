/// @file
/// The emulator's address space. An address says which variable it was made from, so that an index that strays into a
/// neighbour is still caught.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/launch.hpp"

namespace spanlab::emulator {

/// The top four bits of a generic address. Global and constant memory have none set.
enum class Window : std::uint8_t { global = 0, local = 4, shared = 5, function = 6 };

constexpr unsigned window_shift = 60;
constexpr Window window_of(Address address) { return static_cast<Window>(address >> window_shift); }
constexpr Address window_base(Window window) { return Address{static_cast<std::uint8_t>(window)} << window_shift; }

/// Each shared variable has a megabyte of the 32-bit shared space to itself, and starts in the middle of it.
namespace shared_address {
constexpr unsigned variable_shift = 20;
constexpr std::uint32_t max_variables = 4094;
/// All `extern __shared__` arrays are this one variable.
constexpr std::uint32_t dynamic_variable = 0;
/// The scratch that the hardware sets aside in every block, which cooperative groups use. It starts as zeros.
constexpr std::uint32_t reserved_variable = 1;
/// The widest access. A variable starts on such a boundary, or less than this far behind one.
constexpr std::uint32_t alignment = 16;

constexpr std::uint32_t of(std::uint32_t variable) {
  return ((variable + 1) << variable_shift) + (1U << (variable_shift - 1));
}
/// Huge for an address that is near no variable.
constexpr std::uint32_t variable(std::uint32_t address) { return (address >> variable_shift) - 1; }
}  // namespace shared_address

/// A local address carries its variable's bounds in the thread's stack: window, begin, end, biased offset.
namespace local_address {
constexpr unsigned offset_bits = 22;
constexpr unsigned bound_bits = 19;
constexpr std::uint32_t max_stack_bytes = (1U << bound_bits) - 1;

/// What to add to an address to move its bounds.
constexpr Address bounds(std::int64_t begin, std::int64_t end) {
  return (static_cast<Address>(begin) << (offset_bits + bound_bits)) + (static_cast<Address>(end) << offset_bits);
}
constexpr Address of(std::uint32_t begin, std::uint32_t end) {
  return window_base(Window::local) + bounds(begin, end) + (1U << (offset_bits - 1)) + begin;
}
constexpr std::uint32_t begin(Address address) { return (address >> (offset_bits + bound_bits)) & max_stack_bytes; }
constexpr std::uint32_t end(Address address) { return (address >> offset_bits) & max_stack_bytes; }

/// The stacks of a warp's threads are interleaved in pieces as large as the widest access, so they can grow in place.
constexpr unsigned piece_shift = 4;
constexpr std::uint32_t piece_bytes = 1U << piece_shift;
/// Word is one offset, or one for each lane.
template <class Word>
constexpr Word interleave(const Word& offset, const std::type_identity_t<Word>& lane) {
  constexpr unsigned lane_bits = 5;
  return ((((offset >> piece_shift) << lane_bits) + lane) << piece_shift) + (offset & (piece_bytes - 1));
}
constexpr std::uint32_t stack_offset(std::uint32_t interleaved) {
  return (interleaved / (piece_bytes * 32) * piece_bytes) + (interleaved % piece_bytes);
}
}  // namespace local_address

template <class T>
constexpr T round_up(T value, T multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace spanlab::emulator
