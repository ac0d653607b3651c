// mov, selp and slct: instructions that only copy.
#include <array>

#include "emulator/compute/decoder.hpp"
#include "emulator/compute/integers.hpp"
#include "emulator/compute/reals.hpp"

namespace spanlab::emulator::compute {
namespace {

constexpr TypeSet copied_types = bit_types | integer_types | real_types;

template <class T>
T copy(T a) {
  return a;
}

void copy_predicate(const Computation& computation, const Registers& registers, LaneMask lanes) {
  registers.set_predicate(computation.results[0], registers.predicate(computation.sources[0]), lanes);
}

std::uint64_t join_words(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }

void split_words(const Computation& computation, const Registers& registers, LaneMask lanes) {
  const Source<std::uint64_t> whole(registers, computation.sources[0]);
  PerLane<std::uint32_t> low;
  PerLane<std::uint32_t> high;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    low[lane] = static_cast<std::uint32_t>(whole[lane]);
    high[lane] = static_cast<std::uint32_t>(whole[lane] >> 32);
  }
  merge_lanes(registers.row<std::uint32_t>(computation.results[0]), low.data(), lanes);
  merge_lanes(registers.row<std::uint32_t>(computation.results[1]), high.data(), lanes);
}

/// Lays the sources side by side, the first lowest, and cuts the same bits into the results.
void repack(const Computation& computation, const Registers& registers, LaneMask lanes) {
  const unsigned total_bits = bits_in(options_of(computation).type);
  const unsigned source_bits = total_bits / computation.source_count;
  const unsigned result_bits = total_bits / computation.result_count;
  for (const unsigned lane : EachLane{lanes}) {
    ExactBits whole = 0;
    for (unsigned i = 0; i < computation.source_count; ++i) {
      whole |= ExactBits{registers.get(computation.sources[i], lane) & low_bits(source_bits)} << (i * source_bits);
    }
    for (unsigned i = 0; i < computation.result_count; ++i, whole >>= result_bits) {
      registers.set(computation.results[i], lane, static_cast<std::uint64_t>(whole) & low_bits(result_bits));
    }
  }
}

Type element_type(const Decoder& decoder, const ptx::Operand& vector) {
  const std::size_t count = vector.parts.size();
  for (const Type type : {Type::b8, Type::b16, Type::b32, Type::b64}) {
    if ((count == 2 || count == 4) && bits_in(type) * count == bits_in(decoder.options.type)) return type;
  }
  decoder.fail("cannot be made of " + std::to_string(count) + " parts");
}

/// The rows that one side of a mov stands for, lowest first.
std::vector<Slot> bind_pieces(const Decoder& decoder, const ptx::Operand& whole, bool is_result) {
  OperandBinder& binder = decoder.binder();
  const auto bind = [&](const ptx::Operand& piece, Type type) {
    return is_result ? binder.result(piece, type) : binder.source(piece, type);
  };
  if (whole.kind == ptx::Operand::Kind::vector) {
    const Type type = element_type(decoder, whole);
    std::vector<Slot> slots;
    slots.reserve(whole.parts.size());
    for (const ptx::Operand& part : whole.parts) slots.push_back(bind(part, type));
    return slots;
  }
  if (decoder.options.type != Type::b128) return {bind(whole, decoder.options.type)};
  const auto [low, high] = binder.halves(whole);
  return {low, high};
}

Computation decode_repack(Decoder& decoder) {
  Computation computation = decoder.begin(repack, 2);
  for (const Slot slot : bind_pieces(decoder, decoder.operand(0), true)) add_result(computation, slot);
  for (const Slot slot : bind_pieces(decoder, decoder.operand(1), false)) add_source(computation, slot);
  if (bits_in(decoder.options.type) == 64 && computation.result_count + computation.source_count == 3) {
    computation.execute = computation.result_count == 1 ? lanewise<join_words> : split_words;
  }
  return steered(0, computation);
}

void copy_elements(const Computation& computation, const Registers& registers, LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes}) {
    std::array<std::uint64_t, 4> values{};
    for (unsigned i = 0; i < computation.source_count; ++i) values[i] = registers.get(computation.sources[i], lane);
    for (unsigned i = 0; i < computation.result_count; ++i) registers.set(computation.results[i], lane, values[i]);
  }
}

Computation decode_vector_copy(Decoder& decoder, std::size_t count) {
  const Type type = decoder.take_type(copied_types);
  Computation computation = decoder.begin(copy_elements, 2);
  const std::vector<ptx::Operand>& to = decoder.operand(0).parts;
  const std::vector<ptx::Operand>& from = decoder.operand(1).parts;
  if (to.size() != count || from.size() != count) decoder.fail("takes two vectors of " + std::to_string(count));
  for (std::size_t i = 0; i < count; ++i) {
    add_result(computation, decoder.binder().result(to[i], type));
    add_source(computation, decoder.binder().source(from[i], type));
  }
  return steered(0, computation);
}

Computation decode_move(Decoder& decoder) {
  if (const std::optional<unsigned> vector = decoder.take_one_of({"v2", "v4"})) {
    return decode_vector_copy(decoder, *vector == 0 ? 2 : 4);
  }
  const Type type = decoder.take_type(copied_types | TypeSet{Type::pred, Type::b128});
  if (type == Type::pred) return with_flow(Flow::bitwise, decoder.bind_alike(copy_predicate, 1));
  const auto is_vector = [&](unsigned index) { return decoder.operand(index).kind == ptx::Operand::Kind::vector; };
  if (type == Type::b128 || is_vector(0) || is_vector(1)) return decode_repack(decoder);
  const Handler handler = by_row_width(type, []<class T>(T) { return lanewise<copy<T>>; });
  return with_flow(Flow::bitwise, decoder.bind_alike(handler, 1));
}

template <class T>
T select(T a, T b, bool first) {
  return first ? a : b;
}

Computation decode_select(Decoder& decoder) {
  const Type type = decoder.take_type(copied_types);
  const Handler handler = by_row_width(type, []<class T>(T) { return lanewise<select<T>>; });
  return steered(third_steers, decoder.bind(handler, type, {type, type, Type::pred}));
}

Results select_by_sign(const Operands& in, Options options) {
  const bool first = options.source_type == Type::f32 ? real_value(in.c, Type::f32, options.flush) >= 0
                                                      : value_of(in.c, Type::s32) >= 0;
  return first ? in.a : in.b;
}

Computation decode_select_by_sign(Decoder& decoder) {
  const Type type = decoder.take_type(copied_types);
  const Type sign_type = decoder.options.source_type = decoder.next_type({Type::s32, Type::f32});
  decoder.options.flush = decoder.take("ftz");
  return steered(third_steers, decoder.bind(one_by_one<select_by_sign>, type, {type, type, sign_type}));
}

}  // namespace

std::span<const Rule> move_rules() {
  static constexpr Rule rules[] = {{"mov", decode_move}, {"selp", decode_select}, {"slct", decode_select_by_sign}};
  return rules;
}

}  // namespace spanlab::emulator::compute
