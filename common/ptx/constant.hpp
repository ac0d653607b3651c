/// @file
/// Literals and the constant expressions that inline assembly builds from them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace spanlab::ptx {

/// A decimal, `0x`, `0b` or octal literal, perhaps ending in `U`.
std::optional<std::uint64_t> integer_literal(std::string_view text);

/// A floating-point literal or an integer expression, as an operand of the kind integer, real32 or real64.
Operand parse_constant(Lexer& lexer);
/// The `+ 4`, `+ -4` or `- 4` after a name; 0 if there is none.
std::uint64_t parse_offset(Lexer& lexer);
/// One integer literal that fits 32 bits. `what` is for the error.
std::uint32_t parse_count(Lexer& lexer, const char* what);

}  // namespace spanlab::ptx
