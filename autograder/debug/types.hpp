/// @file
/// The types that the debugger needs even if the program has none like them.
#pragma once

#include "ptx/source_types.hpp"

namespace spanlab::debug {

using Type = ptx::SourceType;
using Member = ptx::SourceMember;

/// The types of what an expression computes, and of `threadIdx` and its kin.
namespace types {
const Type& boolean();
const Type& integer(std::size_t bytes, bool is_signed);
const Type& real(std::size_t bytes);
const Type& dim3();
/// It lasts as long as the program does.
const Type& pointer_to(const Type& element);
}  // namespace types

}  // namespace spanlab::debug
