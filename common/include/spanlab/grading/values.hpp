/// @file
/// Seeded inputs for each operator, and typed views of a buffer's bytes.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <spanlab/grading.hpp>
#include <spanlab/operators.hpp>

namespace spanlab::grading {

/// The `index`th random number of a seed (SplitMix64). Unlike the standard distributions it is the same everywhere.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
  return bits ^ (bits >> 31);
}

/// Element `i` of an input for an operator. Odd numbers keep products and affine maps from forgetting an operand.
template <class Op>
typename Op::Value element(Op, std::uint64_t seed, std::uint64_t i) {
  return static_cast<typename Op::Value>(random_bits(seed, i) | 1);
}
inline std::uint64_t element(ops::Interval, std::uint64_t, std::uint64_t i) { return ops::Interval::range(i, i + 1); }
/// Never 0, which is the identity and would make an application free.
inline std::uint32_t element(ops::Add, std::uint64_t seed, std::uint64_t i) {
  const auto value = static_cast<std::uint32_t>(random_bits(seed, i));
  return value == 0 ? 1 : value;
}
/// Steps between random small levels, so that sums stay small and exact at any length.
inline float element(ops::AddFloat, std::uint64_t seed, std::uint64_t i) {
  const auto level = [seed](std::uint64_t at) { return static_cast<int>(random_bits(seed, at) % 16); };
  return static_cast<float>(level(i + 1) - level(i));
}
/// These two drift, so that the extreme keeps changing. The maximum starts below zero.
inline float element(ops::Max, std::uint64_t seed, std::uint64_t i) {
  return static_cast<float>(static_cast<std::int64_t>(i + random_bits(seed, i) % 64) - 1000);
}
inline std::uint32_t element(ops::Min, std::uint64_t seed, std::uint64_t i) {
  return static_cast<std::uint32_t>(0xf000'0000 - i - random_bits(seed, i) % 64);
}

template <class T>
std::span<const T> view(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::span<const T> view(const Buffer& buffer) {
  return view<T>(buffer.bytes);
}

namespace detail {

template <class T>
constexpr Buffer::Element element_of() {
  using Element = Buffer::Element;
  if (std::is_same_v<T, float> || std::is_same_v<T, double>) return Element::floating;
  if (!std::is_integral_v<T>) return Element::other;
  return std::is_signed_v<T> ? Element::signed_integer : Element::unsigned_integer;
}

}  // namespace detail

/// Appends a buffer of `count` zeros, and returns them to be filled in.
template <class T>
std::span<T> add_buffer(Instance& instance, std::string name, Role role, std::size_t count) {
  instance.buffers.push_back({std::move(name), role, sizeof(T), Bytes(count * sizeof(T)), detail::element_of<T>()});
  return {reinterpret_cast<T*>(instance.buffers.back().bytes.data()), count};
}

/// Gives an instance the scalars, variables and floor of its outline.
inline void describe_by(const Outline& outline, Instance& instance) {
  instance.scalars = outline.scalars;
  instance.variables = outline.variables;
  instance.floor_read = outline.floor_read;
  instance.floor_written = outline.floor_written;
  instance.floor_operations = outline.floor_operations;
}

/// Appends an input of `spec.n` elements for an operator.
template <class Op>
std::span<const typename Op::Value> add_values(Instance& instance, std::string name, const Spec& spec) {
  const auto values = add_buffer<typename Op::Value>(instance, std::move(name), Role::input, spec.n);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = element(Op{}, spec.seed, i);
  return values;
}

/// Returns `function(Op{})` for the one of the listed operators that has this name.
template <class Op, class... Rest, class Function>
auto visit_one_of(const std::string& name, Function function) {
  if (name == Op::name) return function(Op{});
  if constexpr (sizeof...(Rest) > 0) {
    return visit_one_of<Rest...>(name, function);
  } else {
    throw std::invalid_argument("there is no operator `" + name + "`");
  }
}

/// The same for all of the kit's operators.
template <class Function>
auto visit_operator(const std::string& name, Function function) {
  return visit_one_of<ops::Interval, ops::Affine, ops::Affine32, ops::Add, ops::Add64, ops::AddFloat, ops::Product,
                      ops::Product64, ops::Min, ops::Max>(name, function);
}

/// The size of the values that an operator combines.
inline std::uint64_t value_bytes(const std::string& op) {
  return visit_operator(op, []<class Op>(Op) { return sizeof(typename Op::Value); });
}

}  // namespace spanlab::grading
