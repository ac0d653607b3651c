#include "ptx/dwarf.hpp"

#include <algorithm>
#include <map>

#include "ptx/constant.hpp"
#include "ptx/lexer.hpp"

namespace spanlab::ptx::dwarf {
namespace {

enum class Attribute : std::uint16_t {
  location = 0x02,
  name = 0x03,
  byte_size = 0x0b,
  code_begin = 0x11,
  upper_bound = 0x2f,
  abstract_origin = 0x31,
  count = 0x37,
  specification = 0x47,
  type = 0x49,
  linkage_name = 0x6e,
  mips_linkage_name = 0x2007,
};

// clang-format off
enum class Form : std::uint16_t {
  address = 0x01, block2 = 0x03, block4 = 0x04, data2 = 0x05, data4 = 0x06, data8 = 0x07, string = 0x08, block = 0x09,
  block1 = 0x0a, data1 = 0x0b, flag = 0x0c, signed_data = 0x0d, string_offset = 0x0e, unsigned_data = 0x0f,
  section_reference = 0x10, reference4 = 0x13, section_offset = 0x17, expression = 0x18, flag_present = 0x19,
};
// clang-format on

constexpr std::uint8_t operation_address = 0x03;
constexpr std::uint8_t operation_add_constant = 0x23;
constexpr std::size_t address_bytes = 8;

[[noreturn]] void malformed() { throw SyntaxError(0, "malformed DWARF"); }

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
    if (lexer.accept('+') || lexer.accept('-')) {
      lexer.take();  // a place in a list or a length of code: neither is needed
    } else {
      symbols_.push_back({bytes_.size(), name});
    }
    return 0;
  }

  std::string bytes_;
  std::vector<Symbol> symbols_;
  std::size_t place_ = 0;
};

struct Abbreviation {
  Tag tag{};
  bool has_children = false;
  std::vector<std::pair<Attribute, Form>> attributes;
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Section section) {
  constexpr std::size_t most_attributes = 64;
  std::map<std::uint64_t, Abbreviation> abbreviations;
  while (const std::uint64_t code = section.varying()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation = {static_cast<Tag>(section.varying()), section.fixed(1) != 0};
    while (const std::uint64_t attribute = section.varying()) {
      abbreviation.attributes.emplace_back(static_cast<Attribute>(attribute), static_cast<Form>(section.varying()));
      if (abbreviation.attributes.size() > most_attributes) malformed();
    }
    section.skip(1);
  }
  return abbreviations;
}

class EntryReader {
 public:
  explicit EntryReader(const Module& module)
      : abbreviations_(read_abbreviations(Section(module, ".debug_abbrev"))), info_(module, ".debug_info") {}

  std::vector<Entry> read() {
    while (!info_.at_end()) read_unit();
    return std::move(entries_);
  }

 private:
  void read_unit() {
    unit_begin_ = info_.place();
    const std::uint64_t length = info_.fixed(4);
    const std::uint64_t end = info_.place() + length;
    version_ = info_.fixed(2);
    if (version_ < 2 || version_ > 4 || info_.fixed(4) != 0 || info_.fixed(1) != address_bytes) malformed();
    for (std::uint32_t depth = 0; info_.place() < end;) {
      Entry entry{.offset = static_cast<std::uint32_t>(info_.place()), .depth = depth};
      const std::uint64_t code = info_.varying();
      if (code == 0) {
        if (depth > 0) --depth;
        continue;
      }
      const auto found = abbreviations_.find(code);
      if (found == abbreviations_.end()) malformed();
      entry.tag = found->second.tag;
      for (const auto& [attribute, form] : found->second.attributes) read_attribute(entry, attribute, form);
      entries_.push_back(std::move(entry));
      if (found->second.has_children) ++depth;
    }
    if (info_.place() != end) malformed();
  }

  void read_attribute(Entry& entry, Attribute attribute, Form form) {
    if (form == Form::string) {
      const std::string_view text = info_.text();
      if (attribute == Attribute::name) entry.name = text;
      if (attribute == Attribute::linkage_name || attribute == Attribute::mips_linkage_name) entry.linkage_name = text;
    } else if (const std::optional<std::uint64_t> length = read_block_length(form)) {
      const std::size_t begin = info_.place();
      info_.skip(*length);
      if (attribute == Attribute::location) read_location(entry, begin);
    } else if (form == Form::reference4 || form == Form::section_reference) {
      store_reference(entry, attribute, read_reference(form));
    } else if (const std::uint64_t number = read_number(form); form != Form::signed_data) {
      store_number(entry, attribute, number);
    }
  }

  static void store_reference(Entry& entry, Attribute attribute, std::uint64_t target) {
    if (attribute == Attribute::type) entry.type = target;
    if (attribute == Attribute::abstract_origin || attribute == Attribute::specification) entry.origin = target;
  }

  static void store_number(Entry& entry, Attribute attribute, std::uint64_t number) {
    if (attribute == Attribute::code_begin) entry.has_code = true;
    if (attribute == Attribute::byte_size || attribute == Attribute::count) entry.size = number;
    if (attribute == Attribute::upper_bound) entry.size = number + 1;
  }

  std::uint64_t read_reference(Form form) {
    if (form == Form::reference4) return unit_begin_ + info_.fixed(4);
    return info_.fixed(version_ == 2 ? address_bytes : 4);
  }

  std::optional<std::uint64_t> read_block_length(Form form) {
    switch (form) {
      case Form::block1: return info_.fixed(1);
      case Form::block2: return info_.fixed(2);
      case Form::block4: return info_.fixed(4);
      case Form::block:
      case Form::expression: return info_.varying();
      default: return std::nullopt;
    }
  }

  std::uint64_t read_number(Form form) {
    switch (form) {
      case Form::flag_present: return 1;
      case Form::flag:
      case Form::data1: return info_.fixed(1);
      case Form::data2: return info_.fixed(2);
      case Form::data4:
      case Form::string_offset:
      case Form::section_offset: return info_.fixed(4);
      case Form::data8:
      case Form::address: return info_.fixed(8);
      case Form::signed_data:
      case Form::unsigned_data: return info_.varying();
      default: malformed();
    }
  }

  /// Looks back at the expression that was just skipped. Any but `symbol` or `symbol + offset` is left unknown.
  void read_location(Entry& entry, std::size_t begin) {
    const std::size_t end = info_.place();
    info_.seek(begin);
    if (end - begin > address_bytes && info_.fixed(1) == operation_address) {
      const std::string_view symbol = info_.symbol();
      info_.skip(address_bytes);
      const bool adds = info_.place() < end;
      if (!adds || info_.fixed(1) == operation_add_constant) {
        entry.symbol_offset = adds ? info_.varying() : 0;
        if (info_.place() == end) entry.symbol = symbol;
      }
    }
    info_.seek(end);
  }

  std::map<std::uint64_t, Abbreviation> abbreviations_;
  Section info_;
  std::size_t unit_begin_ = 0;
  std::uint64_t version_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace

std::optional<std::vector<Entry>> read_entries(const Module& module) {
  try {
    return EntryReader(module).read();
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

}  // namespace spanlab::ptx::dwarf
