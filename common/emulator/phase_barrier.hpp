/// @file
/// An `mbarrier`, which cuda::barrier and cuda::pipeline are made of. Its state is a word in shared memory, whose form
/// the ISA leaves open. Here an arrival is an atomic addition to that word, and a wait is a load of it, so both get
/// the checks of any other access.
#pragma once

#include <cstdint>

namespace spanlab::emulator::phase_barrier {

/// One unit of each field, from the lowest: bytes that copies still owe, arrivals that this phase still needs,
/// arrivals that each later phase needs, and the parity of the phase.
constexpr std::uint64_t one_byte = 1;
constexpr unsigned pending_shift = 22;
constexpr unsigned count_bits = 20;
constexpr std::uint64_t one_pending = std::uint64_t{1} << pending_shift;
constexpr std::uint64_t one_expected = one_pending << count_bits;
constexpr unsigned parity_shift = 63;
constexpr std::uint64_t count_mask = (std::uint64_t{1} << count_bits) - 1;

/// A copy may arrive before it is announced, so the bytes are counted from the middle of their field.
constexpr std::uint64_t no_bytes = one_pending / 2;

constexpr bool ends_phase(std::uint64_t word) { return word % one_expected == no_bytes; }

constexpr std::uint64_t next_phase(std::uint64_t word) {
  return (word ^ (std::uint64_t{1} << parity_shift)) + (((word / one_expected) & count_mask) * one_pending);
}

}  // namespace spanlab::emulator::phase_barrier
