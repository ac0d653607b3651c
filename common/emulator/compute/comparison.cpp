// setp, set and testp.
#include <cmath>
#include <functional>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"
#include "emulator/compute/reals.hpp"
#include "emulator/words.hpp"

namespace spanlab::emulator::compute {
namespace {

/// Two values stand in exactly one of these relations, and a comparison is the set of those that make it true.
constexpr unsigned less = 1;
constexpr unsigned equal = 2;
constexpr unsigned greater = 4;
constexpr unsigned unordered = 8;
constexpr unsigned ordered = less | equal | greater;
constexpr unsigned any_relation = ordered | unordered;

/// Options::variant holds the comparison in its low four bits, and above them how a predicate joins in.
enum class Join : std::uint8_t { none, both, either, differ };
constexpr unsigned join_shift = 4;

struct NamedComparison {
  std::string_view name;
  unsigned relations;
  bool as_unsigned = false;
};

// clang-format off
constexpr NamedComparison comparisons[] = {
    {"eq", equal},                    {"equ", equal | unordered},
    {"ne", less | greater},           {"neu", less | greater | unordered},
    {"lt", less},                     {"ltu", less | unordered},            {"lo", less, true},
    {"le", less | equal},             {"leu", less | equal | unordered},    {"ls", less | equal, true},
    {"gt", greater},                  {"gtu", greater | unordered},         {"hi", greater, true},
    {"ge", greater | equal},          {"geu", greater | equal | unordered}, {"hs", greater | equal, true},
    {"num", ordered},                 {"nan", unordered},
};
// clang-format on

constexpr TypeSet compared_types = bit_types | integer_types | float_types;

/// Says whether a predicate joins in. Options::source_type must be set.
bool take_comparison(Decoder& decoder) {
  for (const NamedComparison& comparison : comparisons) {
    if (!decoder.take(comparison.name)) continue;
    if (comparison.as_unsigned && ptx::is_signed(decoder.options.source_type)) break;
    const std::optional<unsigned> join = decoder.take_one_of({"and", "or", "xor"});
    decoder.options.variant = comparison.relations | (join ? *join + 1 : 0) << join_shift;
    decoder.options.flush = decoder.take("ftz");
    return join.has_value();
  }
  decoder.refuse();
}

template <class T>
unsigned relation_between(T a, T b) {
  if (a < b) return less;
  if (a > b) return greater;
  return a == b ? equal : unordered;
}

bool holds(std::uint64_t a, std::uint64_t b, Options options) {
  const Type type = options.source_type;
  const unsigned relation =
      ptx::is_float(type) ? relation_between(real_value(a, type, options.flush), real_value(b, type, options.flush))
                          : relation_between(value_of(a, type), value_of(b, type));
  return (options.variant & relation) != 0;
}

LaneMask joined(LaneMask truth, LaneMask other, Options options) {
  switch (static_cast<Join>(options.variant >> join_shift)) {
    case Join::both: return truth & other;
    case Join::either: return truth | other;
    case Join::differ: return truth ^ other;
    default: return truth;
  }
}

/// The second result is for the opposite comparison, or for the upper halves of packed sources.
Results compare(const Operands& in, Options options) {
  const bool first = holds(in.a, in.b, options);
  const bool second = packed_half_types.contains(options.source_type) ? holds(in.a >> 16, in.b >> 16, options) : !first;
  return {joined(first ? 1 : 0, in.c, options), joined(second ? 1 : 0, in.c, options)};
}

/// setp with one result and no predicate joined in: nearly every branch has one.
template <class T, class Test>
[[gnu::flatten]] void compare_plainly(const Computation& computation, const Registers& registers, LaneMask lanes) {
  LaneMask truth = 0;
  if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::uint32_t)) {
    // Flipping the sign bit puts signed values in the order of unsigned ones.
    constexpr std::uint32_t bias = std::is_signed_v<T> ? 1U << 31 : 0;
    const Words a = Words::load(registers.row<std::uint32_t>(computation.sources[0])) + bias;
    const Words b = Words::load(registers.row<std::uint32_t>(computation.sources[1])) + bias;
    truth = std::is_same_v<Test, std::less<>> ? where_below(a, b) : where_equal(a, b);
  } else {
    const Source<T> a(registers, computation.sources[0]);
    const Source<T> b(registers, computation.sources[1]);
    SPANLAB_LANES_ARE_INDEPENDENT
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      truth |= lane_bits[lane] & -static_cast<LaneMask>(Test{}(a[lane], b[lane]));
    }
  }
  const bool inverted = (options_of(computation).variant & unordered) != 0;
  registers.set_predicate(computation.results[0], inverted ? ~truth : truth, lanes);
}

/// Reduces a comparison to <, <= or == by inverting it and swapping its sources. One that is true of unordered values
/// is the inverse of one that is not, and integers are never unordered, so that bit serves to ask for the inversion.
template <class T>
void use_plain_handler(Computation& computation) {
  Options options = options_of(computation);
  if constexpr (std::is_integral_v<T>) {
    options.variant &= ordered;
    if (std::popcount(options.variant) == 2) options.variant |= unordered;
  }
  unsigned relations = (options.variant & unordered) != 0 ? options.variant ^ any_relation : options.variant;
  const bool swapped = (relations & (less | greater)) == greater;
  if (swapped) relations ^= less | greater;

  Handler handler = nullptr;
  if (relations == less) handler = compare_plainly<T, std::less<>>;
  if (relations == equal) handler = compare_plainly<T, std::equal_to<>>;
  if constexpr (std::is_floating_point_v<T>) {
    if (relations == (less | equal)) handler = compare_plainly<T, std::less_equal<>>;
  }
  if (handler == nullptr) return;
  computation.execute = handler;
  computation.options = std::bit_cast<std::uint32_t>(options);
  if (swapped) std::swap(computation.sources[0], computation.sources[1]);
}

void bind_compared(const Decoder& decoder, Computation& computation, bool joins) {
  add_source(computation, decoder.binder().source(decoder.operand(1), decoder.options.source_type));
  add_source(computation, decoder.binder().source(decoder.operand(2), decoder.options.source_type));
  if (joins) add_source(computation, decoder.binder().source(decoder.operand(3), Type::pred));
}

Computation decode_set_predicate(Decoder& decoder) {
  const Type type = decoder.take_type(compared_types);
  const bool joins = take_comparison(decoder);
  Computation computation = decoder.begin(one_by_one<compare>, joins ? 4 : 3);
  const ptx::Operand& target = decoder.operand(0);
  const bool is_pair = target.kind == ptx::Operand::Kind::pair;
  for (const ptx::Operand& result : is_pair ? std::span(target.parts) : std::span(&target, 1)) {
    add_result(computation, decoder.binder().result(result, Type::pred));
  }
  bind_compared(decoder, computation, joins);
  if (joins || is_pair || decoder.options.flush) return computation;
  if (type == Type::f32) use_plain_handler<float>(computation);
  if (type == Type::f64) use_plain_handler<double>(computation);
  if (!ptx::is_float(type)) by_integer_type(type, [&]<class T>(T) { use_plain_handler<T>(computation); });
  return computation;
}

/// True is 1.0 in a floating-point result, and all ones in an integer.
Results compare_to_value(const Operands& in, Options options) {
  const Results truth = compare(in, options);
  const std::uint64_t yes = ptx::is_float(options.type) ? real_bits(1.0, options) : low_bits(32);
  if (!packed_half_types.contains(options.source_type)) return truth.first * yes;
  return (truth.second << 16 | truth.first) * (yes & low_bits(16));
}

Computation decode_set(Decoder& decoder) {
  const Type type =
      decoder.take_type(word_types | half_types | packed_half_types | TypeSet{Type::u16, Type::s16, Type::f32});
  decoder.options.source_type = decoder.next_type(compared_types);
  const bool joins = take_comparison(decoder);
  Computation computation = decoder.begin(one_by_one<compare_to_value>, joins ? 4 : 3);
  add_result(computation, decoder.binder().result(decoder.operand(0), type));
  bind_compared(decoder, computation, joins);
  return computation;
}

enum class Property : std::uint8_t { finite, infinite, number, not_a_number, normal, subnormal };

bool has_property(int category, Property property) {
  switch (property) {
    case Property::finite: return category != FP_INFINITE && category != FP_NAN;
    case Property::infinite: return category == FP_INFINITE;
    case Property::number: return category != FP_NAN;
    case Property::not_a_number: return category == FP_NAN;
    case Property::normal: return category == FP_NORMAL || category == FP_ZERO;  // as the ISA counts them
    default: return category == FP_SUBNORMAL;
  }
}

Results test(const Operands& in, Options options) {
  const double value = real_value(in.a, options.type);
  const int category = options.type == Type::f32 ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value);
  return has_property(category, static_cast<Property>(options.variant)) ? 1 : 0;
}

Computation decode_test(Decoder& decoder) {
  const Type type = decoder.take_type(real_types);
  decoder.options.variant =
      decoder.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  return decoder.bind(one_by_one<test>, Type::pred, {type});
}

}  // namespace

std::span<const Rule> comparison_rules() {
  static constexpr Rule rules[] = {{"setp", decode_set_predicate}, {"set", decode_set}, {"testp", decode_test}};
  return rules;
}

}  // namespace spanlab::emulator::compute
