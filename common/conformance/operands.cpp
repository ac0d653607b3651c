#include "conformance/operands.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <random>

namespace spanlab::conformance {
namespace {

using ptx::Type;
using Bits = std::uint64_t;

constexpr Bits ones(unsigned count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

/// FNV-1a, which unlike std::hash is the same everywhere.
class Hash {
 public:
  void add(Bits word) { state_ = (state_ ^ word) * 0x100000001b3; }
  void add(std::string_view text) {
    for (const char character : text) {
      if (character > ' ') add(static_cast<Bits>(character));
    }
  }
  [[nodiscard]] Bits value() const { return state_; }

 private:
  Bits state_ = 0xcbf29ce484222325;
};

/// A floating-point format.
struct Format {
  unsigned bits;
  unsigned fraction_bits;

  [[nodiscard]] Bits sign() const { return Bits{1} << (bits - 1); }
  [[nodiscard]] Bits infinity() const { return ones(bits - 1) - ones(fraction_bits); }
  [[nodiscard]] int bias() const { return static_cast<int>(ones(bits - fraction_bits - 2)); }
  /// The fraction 0.5.
  [[nodiscard]] Bits half() const { return Bits{1} << (fraction_bits - 1); }
  /// 2 to that power, or the nearest normal power.
  [[nodiscard]] Bits power(int exponent) const {
    return static_cast<Bits>(std::clamp(exponent, 1 - bias(), bias()) + bias()) << fraction_bits;
  }
};

std::optional<Format> format_of(Type type) {
  switch (type) {
    case Type::f16:
    case Type::f16x2: return Format{16, 10};
    case Type::bf16:
    case Type::bf16x2: return Format{16, 7};
    case Type::f32: return Format{32, 23};
    case Type::f64: return Format{64, 52};
    default: return std::nullopt;
  }
}

/// The most telling come first, since forms with several sources combine only the first few.
std::vector<Bits> real_edges(const Format& format) {
  const Bits minus = format.sign();
  const Bits infinity = format.infinity();
  const Bits one = format.power(0);
  const Bits least_normal = format.power(-format.bias());
  const Bits quiet_nan = infinity + format.half() + 5;
  const Bits signalling_nan = minus + infinity + format.half() / 2 + 1;
  // clang-format off
  std::vector<Bits> edges = {
      0, infinity, quiet_nan, minus + one + format.half(), signalling_nan,
      minus, one - 1, least_normal, minus + least_normal - 1, infinity - 1, minus + infinity,
      one, 1, format.power(-1), minus + format.power(-1), format.power(1) + format.half() / 2, minus + infinity - 1,
  };
  // clang-format on
  // Where conversions to integers and to narrower formats overflow and underflow.
  for (const int exponent : {7, 8, 15, 16, 31, 32, 63, 64, 128, -14, -126}) {
    edges.insert(edges.end(), {format.power(exponent) - 1, (exponent % 2 != 0 ? minus : 0) + format.power(exponent)});
  }
  return edges;
}

std::vector<Bits> integer_edges(unsigned bits) {
  const Bits sign = Bits{1} << (bits - 1);
  std::vector<Bits> edges = {0, ones(bits),           sign, sign - 1, 1, 2, ones(bits) - 1, sign + 1, ones(bits / 2),
                             7, 0x5555'5555'5555'5555};
  for (const unsigned place : {7, 8, 15, 16, 23, 24, 31, 32, 53}) {
    if (place < bits) edges.insert(edges.end(), {Bits{1} << place, (Bits{1} << place) + 1, ~ones(place) - 1});
  }
  return edges;
}

std::vector<Bits> edges_of(const Value& value) {
  if (value.type == Type::pred) return {0, 1};
  if (value.range == Range::bit_count) return {0, 32, 1, 31, 64, 33, 63, 16, 255, 256, 0xffffffff, 15, 257, 0x80000000};
  if (value.range == Range::angle) return {0, 0x80000000, 1, 0x807fffff, 0x7f800000, 0xff800000, 0x7fc00000};
  const std::optional<Format> format = format_of(value.type);
  return format ? real_edges(*format) : integer_edges(8 * ptx::size_of(value.type));
}

/// The engine's output is fixed by the standard, where that of the distributions is not.
class Draw {
 public:
  explicit Draw(Bits seed) : engine_(seed) {}

  Bits operand(const Value& value) {
    if (value.type == Type::pred || below(5) == 0) {
      const std::vector<Bits> edges = edges_of(value);
      return edges[below(edges.size())];
    }
    if (value.range == Range::bit_count) return below(70);
    if (value.range == Range::angle) return angle();
    const std::optional<Format> format = format_of(value.type);
    return format ? real(*format) : integer(8 * value.bytes());
  }

 private:
  Bits below(Bits limit) { return engine_() % limit; }

  /// From -2 pi to 2 pi, where the ISA's tighter bound holds.
  Bits angle() {
    constexpr int steps = 6 << 21;
    return std::bit_cast<std::uint32_t>(
        std::ldexp(static_cast<float>(static_cast<int>(below(2 * Bits{steps})) - steps), -21));
  }

  Bits integer(unsigned bits) {
    const Bits word = engine_() & ones(bits);
    if (below(2) == 0) return word;
    const Bits small = word >> below(bits);
    return below(2) == 0 ? small : ~small;
  }

  /// Most are of like size, so that sums interact, and many have few digits, so that results fall on ties.
  Bits real(const Format& format) {
    const Bits word = engine_();
    if (below(5) == 0) return word;
    const int spread = below(3) == 0 ? 70 : 6;
    const Bits power = format.power(static_cast<int>(below(2 * spread + 1)) - spread);
    const unsigned dropped = below(2) == 0 ? below(format.fraction_bits) : 0;
    return (word & format.sign()) | power | (word & ones(format.fraction_bits) & ~ones(dropped));
  }

  std::mt19937_64 engine_;
};

bool is_packed(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }

/// How many edges of each source can be combined in every way, leaving a third of the cases random.
std::size_t edges_to_combine(const Form& form) {
  constexpr std::size_t most_edges = 64;
  const auto fits = [&](std::size_t edges) {
    std::size_t combinations = 1;
    for (const Value& source : form.sources) combinations *= std::min(edges, edges_of(source).size());
    return 3 * combinations <= 2 * form.cases();
  };
  std::size_t count = 1;
  while (count < most_edges && fits(count + 1)) ++count;
  return count;
}

}  // namespace

std::vector<Sources> operands_of(const Form& form) {
  Hash seed;
  seed.add(form.name);
  Draw draw(seed.value());
  const std::size_t combined = edges_to_combine(form);
  std::vector<std::vector<Bits>> edges;
  std::size_t combinations = 1;
  for (const Value& source : form.sources) {
    edges.push_back(edges_of(source));
    edges.back().resize(std::min(combined, edges.back().size()));
    combinations *= edges.back().size();
  }

  std::vector<Sources> cases(form.cases());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    std::size_t digits = index;
    for (std::size_t i = 0; i < form.sources.size(); digits /= edges[i++].size()) {
      const Value& source = form.sources[i];
      Bits bits = index < combinations ? edges[i][digits % edges[i].size()] : draw.operand(source);
      if (is_packed(source.type)) bits = draw.operand(source) << 16 | (bits & ones(16));
      cases[index][i] = bits & ones(8 * source.bytes());
    }
  }
  return cases;
}

std::uint64_t fingerprint(const Form& form) {
  Hash hash;
  hash.add(form.declarations);
  hash.add(form.code);
  for (const Sources& sources : operands_of(form)) {
    for (const Bits bits : sources) hash.add(bits);
  }
  return hash.value();
}

}  // namespace spanlab::conformance
