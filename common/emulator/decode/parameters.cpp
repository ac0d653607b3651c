// Keeps the `.param` variables of calls in registers, and a kernel's in rows of constants. A debug build spends much
// of its time passing them, and as plain copies they can be folded away.
#include <bit>
#include <climits>

#include "emulator/address.hpp"
#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

constexpr unsigned wide_bits = 64;
constexpr std::size_t max_padding = 16;

/// A run of bits in a row, packed into Computation::options.
struct Piece {
  std::uint8_t shift;
  std::uint8_t bits;
  bool is_signed;
  bool unused = false;
};

void extract_piece(const Computation& move, const Registers& registers, LaneMask lanes) {
  const auto piece = std::bit_cast<Piece>(move.options);
  const unsigned spare = wide_bits - piece.bits;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t top = registers.get(move.sources[0], lane) >> piece.shift << spare;
    registers.set(move.results[0], lane,
                  piece.is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(top) >> spare) : top >> spare);
  }
}

void insert_piece(const Computation& move, const Registers& registers, LaneMask lanes) {
  const auto piece = std::bit_cast<Piece>(move.options);
  const std::uint64_t field = ~std::uint64_t{0} >> (wide_bits - piece.bits) << piece.shift;
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t inserted = registers.get(move.sources[0], lane) << piece.shift;
    registers.set(move.results[0], lane, (inserted & field) | (registers.get(move.sources[1], lane) & ~field));
  }
}

}  // namespace

std::vector<Slot> Decoder::parameter_rows(std::size_t bytes) {
  if (bytes > local_address::max_stack_bytes) malformed("a parameter is too large");
  if (bytes <= narrow_bytes) return {new_register(narrow_bytes)};
  std::vector<Slot> rows;
  while (rows.size() * wide_bytes < bytes) rows.push_back(new_register(wide_bytes));
  return rows;
}

/// PTX moves a function's parameter to local memory when its address is taken.
void Decoder::spill_parameter(const Home& home, std::uint32_t variable) {
  const Slot base = address_of({.kind = ptx::Operand::Kind::variable, .index = variable}, wide_bytes);
  MemoryForm form{.space = ptx::Space::local};
  for (const Slot row : home.rows) {
    form.type = row.bytes == wide_bytes ? ptx::Type::b64 : ptx::Type::b32;
    form.bytes = form.used_bytes = form.value_bytes = row.bytes;
    emit_access(Opcode::store, form, base, {}, std::span(&row, 1));
    form.offset += row.bytes;
  }
  function_.locals.back().bytes = static_cast<std::uint32_t>(form.offset);
}

bool Decoder::decode_parameter_access(const ptx::Operand& address, const MemoryForm& form,
                                      std::span<const Slot> values) {
  if (address.parts.empty() || address.parts.front().kind != ptx::Operand::Kind::variable) return false;
  const ptx::Operand& variable = address.parts.front();
  const Home& home = homes_.at(variable.index);
  if (home.local || (home.rows.empty() && !home.kernel_parameter)) return false;

  std::uint64_t offset = address.value + variable.value;
  const std::size_t bytes = body_.variables[variable.index].bytes;
  if (offset >= bytes || offset + form.bytes > round_up<std::size_t>(bytes, max_padding)) {
    malformed("it reaches outside the parameter");
  }
  for (const Slot value : values) {
    if (!home.kernel_parameter) {
      move_parameter_piece(home, offset, form, value);
    } else if (current_->opcode == "st") {
      malformed("a kernel's parameter cannot be written");
    } else {
      const Slot row = linker_.constants().fresh(value.bytes);
      function_.parameter_rows.push_back({row, static_cast<std::uint32_t>(*home.kernel_parameter + offset), form.type});
      emit_copy(value, row);
    }
    offset += form.value_bytes;
  }
  return true;
}

void Decoder::move_parameter_piece(const Home& home, std::uint64_t offset, const MemoryForm& form, Slot value) {
  const bool stores = current_->opcode == "st";
  // A vector access may take in padding beyond the parameter's last row.
  if (offset >= home.rows.size() * home.rows.front().bytes) {
    if (!stores) emit_copy(value, constant(0, value.bytes));
    return;
  }
  const Slot row = home.rows[offset / wide_bytes];
  const std::uint64_t within = offset % wide_bytes;
  if (within + form.value_bytes > row.bytes) throw Unsupported("a misaligned piece of a parameter");
  const bool is_first_piece = stores && !home.is_passed_in && rows_begun_.insert(row.offset).second;
  if (form.value_bytes == row.bytes && value.bytes == row.bytes) {
    emit_copy(stores ? row : value, stores ? value : row);
    return;
  }
  const Piece piece{static_cast<std::uint8_t>(within * CHAR_BIT),
                    static_cast<std::uint8_t>(form.value_bytes * CHAR_BIT), ptx::is_signed(form.type)};
  const Slot others = is_first_piece ? constant(0, row.bytes) : row;
  Instruction& move = emit(Opcode::compute);
  move.operands.execute = stores ? insert_piece : extract_piece;
  move.operands.flow = Flow::moved;
  move.operands.options = std::bit_cast<std::uint32_t>(piece);
  move.add_result(stores ? row : value);
  if (stores) move.add_source(value);
  move.add_source(others);
}

}  // namespace spanlab::emulator
