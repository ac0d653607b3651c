/// @file
/// Declarations of variables, parameters and registers, which share one grammar.
#pragma once

#include <optional>
#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"

namespace spanlab::ptx {

/// What stands before the names in `.shared .align 8 .v2 .u32 a[4], b;`.
struct Specifiers {
  Space space = Space::global;
  Type type = Type::b8;
  unsigned vector_width = 1;
  std::size_t alignment = 1;
  bool external = false;
  bool managed = false;
};

/// The state space that the next token names, if it names one.
std::optional<Space> space_ahead(const Lexer& lexer);
/// Starts at the state space.
Specifiers parse_specifiers(Lexer& lexer);
/// One name, with its dimensions and its initialiser.
Variable parse_variable(Lexer& lexer, const Specifiers& specifiers);
/// The brackets after `.attribute`. Says whether they hold `.managed`.
bool parse_attributes(Lexer& lexer);

}  // namespace spanlab::ptx
