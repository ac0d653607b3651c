#include "ptx/declaration.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "ptx/constant.hpp"

namespace spanlab::ptx {
namespace {

constexpr std::size_t largest_variable = std::size_t{1} << 40;
constexpr std::size_t largest_alignment = std::size_t{1} << 24;
constexpr std::size_t most_dimensions = 16;
/// Short rows of an array are padded, so a few characters could otherwise ask for any amount of memory.
constexpr std::size_t most_padding = std::size_t{1} << 20;

std::size_t parse_alignment(Lexer& lexer) {
  const std::size_t alignment = parse_count(lexer, "an alignment");
  if (!std::has_single_bit(alignment) || alignment > largest_alignment) {
    lexer.fail("an alignment must be a power of two, up to 2^24");
  }
  return alignment;
}

Type parse_type(Lexer& lexer) {
  if (lexer.accept_dotted("texref") || lexer.accept_dotted("surfref") || lexer.accept_dotted("samplerref")) {
    return Type::b64;
  }
  const std::optional<Type> type = lexer.at(Token::Kind::dotted) ? type_named(lexer.peek().text) : std::nullopt;
  if (!type) lexer.expected("a type");
  lexer.take();
  return *type;
}

/// `.ptr .global .align 4` speaks of what a parameter points to, which does not change the parameter.
void skip_pointer_attributes(Lexer& lexer) {
  if (!lexer.accept_dotted("ptr")) return;
  if (space_ahead(lexer)) lexer.take();
  if (lexer.accept_dotted("align")) parse_alignment(lexer);
}

std::uint64_t bits_as(Type type, const Operand& constant) {
  if (type != Type::f32 && type != Type::f64) return constant.value;
  if (constant.kind == (type == Type::f32 ? Operand::Kind::real32 : Operand::Kind::real64)) return constant.value;
  auto value = static_cast<double>(static_cast<std::int64_t>(constant.value));
  if (constant.kind == Operand::Kind::real64) value = std::bit_cast<double>(constant.value);
  if (constant.kind == Operand::Kind::real32) value = std::bit_cast<float>(static_cast<std::uint32_t>(constant.value));
  return type == Type::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                           : std::bit_cast<std::uint64_t>(value);
}

/// Reads what follows `=` into a variable.
class Initialiser {
 public:
  Initialiser(Lexer& lexer, Variable& variable) : lexer_(lexer), variable_(variable) {}

  /// `sizes` are the bytes of the object at `offset`, of one of its rows, and so on to one scalar.
  void parse(std::size_t offset, std::span<const std::size_t> sizes) {
    if (sizes.size() == 1) {
      parse_scalar(offset);
      return;
    }
    lexer_.expect('{');
    for (std::size_t used = 0; !lexer_.accept('}'); used += sizes[1]) {
      if (used > 0) lexer_.expect(',');
      if (used >= sizes[0]) lexer_.fail("too many values for `" + variable_.name + "`");
      parse(offset + used, sizes.subspan(1));
    }
  }

 private:
  void parse_scalar(std::size_t offset) {
    const std::size_t bytes = size_of(variable_.type);
    if (offset + bytes > most_padding + bytes * lexer_.text_size()) lexer_.fail("this initialiser is too sparse");
    variable_.initial.resize(offset + bytes);
    if (lexer_.at(Token::Kind::name)) {
      add(parse_address(offset));
      return;
    }
    std::uint64_t bits = bits_as(variable_.type, parse_constant(lexer_));
    if (lexer_.accept('(')) bits = parse_masked(offset, bits);
    std::memcpy(&variable_.initial[offset], &bits, std::min(bytes, sizeof bits));
  }

  /// The rest of `0xFF00(x)`, which picks one byte of an address or a number.
  std::uint64_t parse_masked(std::size_t offset, std::uint64_t mask) {
    constexpr std::uint64_t byte_mask = 0xff;
    const unsigned byte = mask == 0 ? 0 : std::countr_zero(mask) / 8;
    if (mask != byte_mask << (8 * byte)) lexer_.fail("a mask must pick one whole byte");
    std::uint64_t bits = 0;
    if (lexer_.at(Token::Kind::name)) {
      Relocation relocation = parse_address(offset);
      relocation.one_byte = byte;
      add(std::move(relocation));
    } else {
      bits = (parse_constant(lexer_).value & mask) >> (8 * byte);
    }
    lexer_.expect(')');
    return bits;
  }

  Relocation parse_address(std::size_t offset) {
    Relocation relocation{.offset = offset, .symbol = std::string(lexer_.take())};
    if (relocation.symbol == "generic" && lexer_.accept('(')) {
      relocation.generic = true;
      relocation.symbol = lexer_.expect(Token::Kind::name, "a variable's name");
      lexer_.expect(')');
    }
    relocation.addend = parse_offset(lexer_);
    return relocation;
  }

  void add(Relocation relocation) {
    if (!relocation.one_byte && size_of(variable_.type) != sizeof(std::uint64_t)) {
      lexer_.fail("the address of `" + relocation.symbol + "` needs 64 bits");
    }
    variable_.relocations.push_back(std::move(relocation));
  }

  Lexer& lexer_;
  Variable& variable_;
};

/// Outermost first; 0 for `[]`.
std::vector<std::size_t> parse_dimensions(Lexer& lexer) {
  std::vector<std::size_t> dimensions;
  while (lexer.accept('[')) {
    dimensions.push_back(lexer.at(']') ? 0 : parse_constant(lexer).value);
    if (dimensions.size() > most_dimensions) lexer.fail("this array has too many dimensions");
    if (dimensions.size() > 1 && dimensions.back() == 0) lexer.fail("only an array's first dimension may be left out");
    lexer.expect(']');
  }
  return dimensions;
}

}  // namespace

std::optional<Space> space_ahead(const Lexer& lexer) {
  if (!lexer.at(Token::Kind::dotted)) return std::nullopt;
  const std::string_view word = lexer.peek().text;
  if (word == "param") return Space::param;
  if (word == "reg") return Space::reg;
  if (word == "global") return Space::global;
  if (word == "shared") return Space::shared;
  if (word == "local") return Space::local;
  if (word == "const") return Space::constant;
  return std::nullopt;
}

bool parse_attributes(Lexer& lexer) {
  bool managed = false;
  lexer.expect('(');
  do {
    managed = lexer.expect(Token::Kind::dotted, "an attribute") == "managed" || managed;
    if (lexer.accept('(')) lexer.skip_past(')');
  } while (lexer.accept(','));
  lexer.expect(')');
  return managed;
}

Specifiers parse_specifiers(Lexer& lexer) {
  const std::optional<Space> space = space_ahead(lexer);
  if (!space) lexer.expected("a declaration");
  lexer.take();
  Specifiers specifiers{.space = *space};
  std::optional<Type> type;
  while (!type || lexer.at(Token::Kind::dotted)) {
    if (lexer.accept_dotted("align")) {
      specifiers.alignment = parse_alignment(lexer);
    } else if (lexer.accept_dotted("attribute")) {
      specifiers.managed = parse_attributes(lexer);
    } else if (lexer.accept_dotted("v2")) {
      specifiers.vector_width = 2;
    } else if (lexer.accept_dotted("v4")) {
      specifiers.vector_width = 4;
    } else {
      if (type) lexer.expected("a name");
      type = parse_type(lexer);
      skip_pointer_attributes(lexer);
    }
  }
  specifiers.type = *type;
  specifiers.alignment = std::max(specifiers.alignment, size_of(*type) * specifiers.vector_width);
  return specifiers;
}

Variable parse_variable(Lexer& lexer, const Specifiers& specifiers) {
  Variable variable{.name = std::string(lexer.expect(Token::Kind::name, "a name")),
                    .space = specifiers.space,
                    .type = specifiers.type,
                    .alignment = specifiers.alignment,
                    .external = specifiers.external,
                    .managed = specifiers.managed};
  std::vector<std::size_t> sizes = parse_dimensions(lexer);
  if (specifiers.vector_width > 1) sizes.push_back(specifiers.vector_width);
  sizes.push_back(size_of(variable.type));
  for (std::size_t level = sizes.size() - 1; level-- > 0;) {
    if (sizes[level] > largest_variable / sizes[level + 1]) lexer.fail("`" + variable.name + "` is too large");
    sizes[level] *= sizes[level + 1];
  }
  variable.bytes = sizes[0];
  if (!lexer.accept('=')) return variable;

  if (variable.space != Space::global && variable.space != Space::constant) {
    lexer.fail("only global and constant variables may be initialised");
  }
  const bool sized_by_values = variable.bytes == 0;
  if (sized_by_values) sizes[0] = largest_variable;
  Initialiser(lexer, variable).parse(0, sizes);
  if (sized_by_values) variable.bytes = (variable.initial.size() + sizes[1] - 1) / sizes[1] * sizes[1];
  return variable;
}

}  // namespace spanlab::ptx
