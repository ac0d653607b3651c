/// @file
/// Makes mutants of a CUDA source: copies with one small fault each, of the kinds that people really make.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::mutation {

enum class Change : std::uint8_t {
  drop_barrier,
  drop_fence,
  drop_wait,
  drop_clear,
  drop_statement,  ///< any other call, launch or store
  move_boundary,   ///< `<` becomes `<=`, and the like
  drop_one,        ///< a `+ 1` or `- 1`
  swap_operands,   ///< of op
  make_plain,      ///< an atomic or volatile access
  shorten_loop,    ///< by its last level or round
};

/// Returns the change in words: "without the barrier".
std::string_view description_of(Change change);

struct Mutant {
  Change change = Change::drop_statement;
  std::uint32_t line = 0;  ///< from 1. Every line keeps its number
  std::string old_line;    ///< these two are trimmed
  std::string new_line;
  std::string text;  ///< the whole file
};

/// Returns them in the order of the source. It reads the text alone, so some mutants will not compile. It changes only
/// what stands on one line, and finds most where operators stand between spaces.
std::vector<Mutant> mutants_of(std::string_view source);

}  // namespace spanlab::mutation
