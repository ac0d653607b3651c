/// @file
/// An instruction's operands.
#pragma once

#include "ptx/lexer.hpp"
#include "ptx/module.hpp"
#include "ptx/scopes.hpp"

namespace spanlab::ptx {

/// Labels come back as symbols, since they may not be defined yet.
Operand parse_operand(Lexer& lexer, Scopes& scopes);
/// The same for an operand of `call`, where a bracket opens a list and not an expression.
Operand parse_call_operand(Lexer& lexer, Scopes& scopes);
/// The `p` or `!p` after `@`.
Operand parse_guard(Lexer& lexer, Scopes& scopes);

}  // namespace spanlab::ptx
