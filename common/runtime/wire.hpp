/// @file
/// Values as bytes, between processes of one build on one machine. A struct travels as its fields, in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace spanlab::runtime {

/// Once read, it points into the message that it came in.
using Bytes = std::span<const std::byte>;

struct Nothing {};

/// The bytes are not the message that they should be.
struct WireError : std::runtime_error {
  WireError() : std::runtime_error("malformed message") {}
};

/// Whether a type travels as it lies in memory. Every pattern of bits must be a value of it.
template <class T>
constexpr bool travels_whole = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && !std::is_same_v<T, bool>;

namespace detail {

struct AnyField {
  template <class T>
  operator T() const;
};

/// The most initialisers that an aggregate takes.
template <class T, class... Fields>
consteval std::size_t field_count() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return field_count<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

/// Calls `visit` with all the fields of an aggregate, so that a field that is added cannot be forgotten here.
template <class T, class Visitor>
void with_fields(T& value, Visitor visit) {
  constexpr std::size_t count = field_count<std::remove_const_t<T>>();
  static_assert(count <= 12, "add a case");
  // clang-format off
  if constexpr (count == 1) { auto& [a] = value; visit(a); }
  if constexpr (count == 2) { auto& [a, b] = value; visit(a, b); }
  if constexpr (count == 3) { auto& [a, b, c] = value; visit(a, b, c); }
  if constexpr (count == 4) { auto& [a, b, c, d] = value; visit(a, b, c, d); }
  if constexpr (count == 5) { auto& [a, b, c, d, e] = value; visit(a, b, c, d, e); }
  if constexpr (count == 6) { auto& [a, b, c, d, e, f] = value; visit(a, b, c, d, e, f); }
  if constexpr (count == 7) { auto& [a, b, c, d, e, f, g] = value; visit(a, b, c, d, e, f, g); }
  if constexpr (count == 8) { auto& [a, b, c, d, e, f, g, h] = value; visit(a, b, c, d, e, f, g, h); }
  if constexpr (count == 9) { auto& [a, b, c, d, e, f, g, h, i] = value; visit(a, b, c, d, e, f, g, h, i); }
  if constexpr (count == 10) { auto& [a, b, c, d, e, f, g, h, i, j] = value; visit(a, b, c, d, e, f, g, h, i, j); }
  if constexpr (count == 11) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = value; visit(a, b, c, d, e, f, g, h, i, j, k);
  }
  if constexpr (count == 12) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l] = value; visit(a, b, c, d, e, f, g, h, i, j, k, l);
  }
  // clang-format on
}

}  // namespace detail

/// Appends values to a buffer.
class Writer {
 public:
  explicit Writer(std::vector<std::byte>& buffer) : buffer_(buffer) {}

  template <class T>
  void write(const T& value) {
    if constexpr (travels_whole<T>) {
      append(std::as_bytes(std::span{&value, 1}));
    } else {
      detail::with_fields(value, [&](const auto&... fields) { (this->write(fields), ...); });
    }
  }
  void write(bool value) { write(static_cast<std::uint8_t>(value)); }
  void write(Bytes bytes) {
    write(bytes.size());
    append(bytes);
  }
  void write(const std::string& text) { write(std::as_bytes(std::span{text})); }
  template <class T>
  void write(const std::vector<T>& items) {
    if constexpr (travels_whole<T>) {
      write(std::as_bytes(std::span{items}));
    } else {
      write(items.size());
      for (const T& item : items) write(item);
    }
  }
  template <class... Choices>
  void write(const std::variant<Choices...>& choice) {
    write(choice.index());
    std::visit([&](const auto& chosen) { this->write(chosen); }, choice);
  }

 private:
  void append(Bytes bytes) { buffer_.insert(buffer_.end(), bytes.begin(), bytes.end()); }

  std::vector<std::byte>& buffer_;
};

/// Takes values from a message, which may be anything. Throws WireError.
class Reader {
 public:
  explicit Reader(Bytes message) : rest_(message) {}

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

 private:
  template <class T>
  void read(T& value) {
    if constexpr (travels_whole<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else {
      detail::with_fields(value, [&](auto&... fields) { (this->read(fields), ...); });
    }
  }
  void read(bool& value) { value = next<std::uint8_t>() != 0; }
  void read(Bytes& bytes) { bytes = take(next<std::size_t>()); }
  void read(std::string& text) {
    const auto bytes = next<Bytes>();
    text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  template <class T>
  void read(std::vector<T>& items) {
    if constexpr (travels_whole<T>) {
      const auto bytes = next<Bytes>();
      items.resize(bytes.size() / sizeof(T));
      if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    } else {
      // It grows as items arrive, since the count may be a lie.
      for (auto count = next<std::size_t>(); count > 0; --count) items.push_back(next<T>());
    }
  }
  template <class... Choices>
  void read(std::variant<Choices...>& choice) {
    const auto chosen = next<std::size_t>();
    if (chosen >= sizeof...(Choices)) throw WireError();
    std::size_t index = 0;
    ((index++ == chosen ? read(choice.template emplace<Choices>()) : void()), ...);
  }

  Bytes take(std::size_t count) {
    if (count > rest_.size()) throw WireError();
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  Bytes rest_;
};

}  // namespace spanlab::runtime
