/// @file
/// Values as a student should read them.
#pragma once

#include <functional>
#include <string>

#include "debug/value.hpp"

namespace spanlab::debug {

struct Notation {
  std::string op;       ///< the case's operator, whose values are spelt out; empty if there is none
  std::uint64_t n = 0;  ///< the case's size, beyond which no range reaches
  bool is_hexadecimal = false;
};

/// Returns one line. An array or a record shows its first parts, and a value that is missing says why, in `<>`.
std::string text_of(const Viewpoint& view, const Value& value, const Notation& notation);

/// Returns the texts in braces, and leaves out those that do not fit on a line. `count` is how many there are in all.
std::string listed(std::size_t count, const std::function<std::string(std::size_t)>& text_at);

}  // namespace spanlab::debug
