#include "debug/value_text.hpp"

#include <fmt/format.h>

#include <bit>
#include <cctype>
#include <climits>
#include <cmath>

#include <spanlab/grading/explain.hpp>

#include "support/text.hpp"

namespace spanlab::debug {
namespace {

/// Returns nothing for a number that is no range. An index never looks like one, since a range has a high word.
std::optional<std::string> range_text(std::uint64_t bits, std::uint64_t n, bool is_brief) {
  using Kind = grading::Range::Kind;
  const grading::Range range = grading::Range::of(bits, n);
  if (range.kind == Kind::garbage) return std::nullopt;
  std::string brief = grading::shown(ops::Interval{}, bits);
  if (is_brief || range.kind == Kind::identity) return brief;
  if (range.kind == Kind::range) return (range.end - range.begin > 1 ? "elements " : "element ") + brief;
  if (range.begin < 0 || range.end < 0) return "bad join with a zero";
  return fmt::format("bad join of ..{} and {}..", range.end - 1, range.begin);
}

/// Returns what a value means to its operator, in brackets, or "".
template <class Op>
std::string meaning_of(Op /*op*/, std::uint64_t bits) {
  using Operand = typename Op::Value;
  using Bits = std::conditional_t<sizeof(Operand) == sizeof bits, std::uint64_t, std::uint32_t>;
  if (bits == std::bit_cast<Bits>(Op::identity)) return bits == 0 ? "" : " (identity)";
  if (!std::is_same_v<Op, ops::Affine> && !std::is_same_v<Op, ops::Affine32>) return "";
  constexpr unsigned half = sizeof(Operand) * CHAR_BIT / 2;
  return fmt::format(" (x -> {} x + {})", bits & ((std::uint64_t{1} << half) - 1), bits >> half);
}

float half_as_float(std::uint64_t bits) {
  constexpr int fraction_bits = 10;
  constexpr int bias = 15;
  constexpr int special = 31;
  const int exponent = static_cast<int>(bits >> fraction_bits) & special;
  const auto fraction = static_cast<float>(bits & ((1U << fraction_bits) - 1));
  float size =
      std::ldexp(fraction + (exponent == 0 ? 0 : 1 << fraction_bits), std::max(exponent, 1) - bias - fraction_bits);
  if (exponent == special) size = fraction == 0 ? INFINITY : NAN;
  return (bits >> bias) != 0 ? -size : size;
}

class ValueWriter {
 public:
  ValueWriter(const Viewpoint& view, const Notation& notation) : view_(view), notation_(notation) {}

  [[nodiscard]] std::string text(const Value& value, unsigned nesting) const {
    try {
      if (!value.problem.empty()) throw NoValue(value.problem);
      switch (value.type->kind) {
        case Type::Kind::boolean: return bits_of(view_, value) != 0 ? "true" : "false";
        case Type::Kind::integer:
        case Type::Kind::real: return number(*value.type, bits_of(view_, value), nesting > 0);
        case Type::Kind::pointer: return pointer(value, nesting);
        case Type::Kind::reference: return text(followed(view_, value), nesting);
        case Type::Kind::array: return elements(value, nesting);
        case Type::Kind::record: return record(value, nesting);
        case Type::Kind::unknown: break;
      }
      return "<a type that the debugger cannot show>";
    } catch (const NoValue& lack) {
      return nesting > 0 ? "?" : fmt::format("<{}>", lack.what());
    }
  }

 private:
  static constexpr unsigned deepest_nesting = 3;

  [[nodiscard]] std::string number(const Type& type, std::uint64_t bits, bool is_brief) const {
    if (notation_.is_hexadecimal)
      return fmt::format("{:#x}", bits & (UINT64_MAX >> ((sizeof bits - type.bytes) * CHAR_BIT)));
    const bool may_be_range = notation_.op == ops::Interval::name && type.kind == Type::Kind::integer &&
                              type.bytes == sizeof bits && !type.is_signed && !mentions(type.name, "size_t");
    if (const auto range = may_be_range ? range_text(bits, notation_.n, is_brief) : std::nullopt) return *range;
    // A task's `T` is deduced from the operator's `Value`.
    const bool is_operand = !is_brief && !notation_.op.empty() && type.alias == "Value";
    return plain_number(type, bits) +
           (is_operand ? grading::visit_operator(notation_.op, [&](auto op) { return meaning_of(op, bits); }) : "");
  }

  static std::string plain_number(const Type& type, std::uint64_t bits) {
    if (type.kind == Type::Kind::real) {
      return type.bytes == sizeof(float) ? fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                                         : fmt::to_string(std::bit_cast<double>(bits));
    }
    const auto whole = static_cast<std::int64_t>(bits);
    if (const auto named = type.enumerators.find(whole); named != type.enumerators.end()) return named->second;
    const bool is_letter = (type.name == "char" || type.name == "const char") && whole >= ' ' && whole <= '~';
    if (is_letter) return fmt::format("{} '{}'", whole, static_cast<char>(whole));
    return type.is_signed ? fmt::to_string(whole) : fmt::to_string(bits);
  }

  /// An address of the emulator would tell the reader nothing, so it names the element.
  [[nodiscard]] std::string pointer(const Value& value, unsigned nesting) const {
    const std::uint64_t address = bits_of(view_, value);
    if (address == 0) return "nullptr";
    const Value target = element_of(view_, value, 0);
    std::string where = fmt::format("{:#x}", address);
    if (!target.place || notation_.is_hexadecimal) return where;
    const replay::Memory& memory = view_.replay->recording().memories.at(target.place->memory);
    const std::size_t unit =
        memory.element_bytes != 0 ? memory.element_bytes : std::max<std::size_t>(target.type->bytes, 1);
    if (memory.window == emulator::Window::local) where = "&(a local variable)";
    if (!memory.name.empty() && target.place->offset % unit == 0)
      where = fmt::format("&{}[{}]", memory.name, target.place->offset / unit);
    if (nesting > 0 || target.type->bytes == 0) return where;
    const bool is_one_record = target.type->kind == Type::Kind::record && element_count(view_, value) == 1;
    return where + " " + (is_one_record ? text(target, nesting) : elements(value, nesting));
  }

  [[nodiscard]] std::string elements(const Value& value, unsigned nesting) const {
    if (nesting >= deepest_nesting) return "{...}";
    return listed(element_count(view_, value), [&](std::size_t i) {
      return text(element_of(view_, value, static_cast<std::int64_t>(i)), nesting + 1);
    });
  }

  [[nodiscard]] std::string record(const Value& value, unsigned nesting) const {
    const std::vector<NamedValue> members = members_of(view_, value);
    if (members.size() == 1 && members.front().name == "__x" && value.type->bytes == 2 && !notation_.is_hexadecimal) {
      const auto bits = static_cast<std::uint32_t>(bits_of(view_, members.front().value));
      return fmt::to_string(mentions(value.type->name, "bfloat16") ? std::bit_cast<float>(bits << 16)
                                                                   : half_as_float(bits));
    }
    if (nesting >= deepest_nesting) return "{...}";
    return listed(members.size(),
                  [&](std::size_t i) { return members[i].name + " = " + text(members[i].value, nesting + 1); });
  }

  const Viewpoint& view_;
  const Notation& notation_;
};

}  // namespace

std::string text_of(const Viewpoint& view, const Value& value, const Notation& notation) {
  return ValueWriter(view, notation).text(value, 0);
}

std::string listed(std::size_t count, const std::function<std::string(std::size_t)>& text_at) {
  constexpr std::size_t enough_characters = 60;
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    if (text.size() >= enough_characters) return "{" + text + ", ...}";
    text += (i == 0 ? "" : ", ") + text_at(i);
  }
  return "{" + text + "}";
}

}  // namespace spanlab::debug
