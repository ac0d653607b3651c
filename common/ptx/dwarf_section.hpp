/// @file
/// The bytes of a DWARF section, which PTX spells out as text.
#pragma once

#include <algorithm>

#include "ptx/constant.hpp"
#include "ptx/lexer.hpp"

namespace spanlab::ptx::dwarf {

constexpr std::size_t address_bytes = 8;

[[noreturn]] inline void malformed() { throw SyntaxError(0, "malformed DWARF"); }

/// A section's bytes, read from the front. Where the text has a symbol, the bytes are zero.
class Section {
 public:
  Section(const Module& module, std::string_view name) {
    const auto found = module.sections.find(name);
    if (found == module.sections.end()) return;
    const auto [begin, end] = found->second;
    Lexer lexer(std::string_view(module.text).substr(begin, end - begin), 0);
    while (!lexer.at(Token::Kind::end)) assemble_statement(lexer);
  }

  [[nodiscard]] std::size_t place() const { return place_; }
  [[nodiscard]] bool at_end() const { return place_ == bytes_.size(); }

  void skip(std::uint64_t count) {
    if (count > bytes_.size() - place_) malformed();
    place_ += count;
  }

  void seek(std::size_t place) { place_ = place; }

  std::uint64_t fixed(std::size_t bytes) {
    skip(bytes);
    std::uint64_t value = 0;
    for (std::size_t i = 1; i <= bytes; ++i) value = value << 8 | static_cast<std::uint8_t>(bytes_[place_ - i]);
    return value;
  }

  /// LEB128: seven bits a byte, the lowest first.
  std::uint64_t varying() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << shift;
      if ((byte & 0x80) == 0) return value;
    }
    malformed();
  }

  std::int64_t signed_varying() {
    const std::size_t begin = place_;
    const std::uint64_t value = varying();
    const std::size_t spare_bits = 64 - std::min<std::size_t>(7 * (place_ - begin), 64);
    return static_cast<std::int64_t>(value << spare_bits) >> spare_bits;
  }

  std::string_view text() {
    const std::size_t end = bytes_.find('\0', place_);
    if (end == std::string::npos) malformed();
    const std::string_view found = std::string_view(bytes_).substr(place_, end - place_);
    place_ = end + 1;
    return found;
  }

  /// The symbol written at this place, or nothing.
  [[nodiscard]] std::string_view symbol() const {
    const auto found = std::ranges::lower_bound(symbols_, place_, {}, &Symbol::place);
    return found != symbols_.end() && found->place == place_ ? found->name : std::string_view();
  }

 private:
  struct Symbol {
    std::size_t place;
    std::string_view name;
  };

  void assemble_statement(Lexer& lexer) {
    if (lexer.at(Token::Kind::name)) {
      lexer.take();
      lexer.expect(':');
      return;
    }
    const std::optional<Type> type = type_named(lexer.expect(Token::Kind::dotted, "a width"));
    if (!type || size_of(*type) > address_bytes) malformed();
    do {
      std::uint64_t value = assemble_value(lexer);
      for (std::size_t i = size_of(*type); i > 0; --i, value >>= 8) bytes_.push_back(static_cast<char>(value));
    } while (lexer.accept(','));
  }

  std::uint64_t assemble_value(Lexer& lexer) {
    if (lexer.at(Token::Kind::number)) {
      const std::optional<std::uint64_t> value = integer_literal(lexer.take());
      if (!value) malformed();
      return *value;
    }
    if (lexer.at('-')) return parse_constant(lexer).value;
    const std::string_view name = lexer.take();
    if (lexer.accept('+')) return integer_literal(lexer.take()).value_or(0);  // a place in another section
    if (lexer.accept('-')) {
      lexer.take();  // a length of code
    } else {
      symbols_.push_back({bytes_.size(), name});
    }
    return 0;
  }

  std::string bytes_;
  std::vector<Symbol> symbols_;
  std::size_t place_ = 0;
};

}  // namespace spanlab::ptx::dwarf
