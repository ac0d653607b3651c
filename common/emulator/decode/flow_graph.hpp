/// @file
/// Basic blocks, and which registers are live where.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/instruction.hpp"

namespace spanlab::emulator {

struct BasicBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> successors;
  bool falls_through = false;
};

std::vector<BasicBlock> basic_blocks(const Function& function);

/// The instructions, in the order of the code, from the first to the last at which a register's value matters.
struct Lifetime {
  static constexpr std::uint32_t never = 0xffffffff;
  std::uint32_t first = never;
  std::uint32_t last = 0;
  bool live_on_entry = false;  ///< some path reads it before writing it
};

/// One for each register, by number.
std::vector<Lifetime> lifetimes(const Function& function);

}  // namespace spanlab::emulator
