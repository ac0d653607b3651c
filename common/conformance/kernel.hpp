/// @file
/// The kernel around a form's code. Both the GPU's driver and the emulator are given this very text.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "conformance/form.hpp"

namespace spanlab::conformance {

/// A kernel's three parameters point to an array of each of these, with an element for each thread.
using Sources = std::array<std::uint64_t, 4>;
using Results = std::array<std::uint64_t, 2>;  ///< zero before the launch
constexpr std::size_t cell_bytes = 32;
constexpr unsigned dynamic_shared_bytes = 512;

/// Besides its sources and its results, which start as zero, a form's code may use:
///   p0-p3, h0-h3, w0-w7, l0-l7   spare predicates and registers of 16, 32 and 64 bits
///   thread, lane                 its place in the block and in the warp
///   cell, generic_cell           the address of `cell_bytes` of its own, and that address in the generic space
///   global_cell                  the same in global memory, wherever `cell` is
/// `cell` is in shared or local memory if the form's name says so. It is generic if only the words after the
/// instruction name a space. The cells of a block are adjacent, except in local memory.
std::string module_text(std::span<const Form> forms);
/// The kernel for the form at that place.
std::string kernel_name(std::size_t index);

}  // namespace spanlab::conformance
