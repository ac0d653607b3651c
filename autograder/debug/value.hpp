/// @file
/// A typed value as one thread sees it at one step, and the ways to its parts.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "debug/types.hpp"
#include "observers/replay/replay.hpp"

namespace spanlab::debug {

using replay::Index;
using replay::none;

/// An expression makes no sense, whichever thread evaluates it.
struct ExpressionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// This thread has no such value at this step. The message is a few words, such as "never written".
struct NoValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A thread, just before a step. The step need not be its own.
struct Viewpoint {
  const replay::Replay* replay = nullptr;
  Index step = 0;
  Index warp = 0;
  unsigned lane = 0;
};

/// It is in memory, or it holds its own bytes, or it has a problem. Memory is read only when a number is needed.
struct Value {
  const Type* type = nullptr;
  std::optional<replay::Place> place;
  emulator::Address address = 0;
  std::vector<std::byte> bytes;
  std::string problem;
};

Value value_from_bits(const Type& type, std::uint64_t bits);
Value value_at(const Viewpoint& view, const Type& type, emulator::Address address);
inline Value missing_value(const Type& type, std::string problem) {
  return {.type = &type, .problem = std::move(problem)};
}

/// Returns the bits of a value of at most eight bytes, sign-extended if its type is signed. Throws NoValue.
std::uint64_t bits_of(const Viewpoint& view, const Value& value);
/// Returns what a reference refers to, and any other value as it is.
Value followed(const Viewpoint& view, const Value& value);

/// Returns how many elements an array has, or how many lie between a pointer and the end of what it points into.
std::size_t element_count(const Viewpoint& view, const Value& value);
/// Throws ExpressionError unless the value is an array or a pointer.
Value element_of(const Viewpoint& view, const Value& value, std::int64_t index);

struct NamedValue {
  std::string name;
  Value value;
};

/// Returns a record's members, with those of its base classes. Any other value has none.
std::vector<NamedValue> members_of(const Viewpoint& view, const Value& value);

}  // namespace spanlab::debug
