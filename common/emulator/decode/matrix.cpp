// Decodes `wmma`. A fragment's load or store becomes the ordinary loads or stores of each lane's elements, so that it
// is checked and counted as they are.
#include "emulator/decode/decoder.hpp"

namespace spanlab::emulator {
namespace {

using ptx::Type;

/// The types that an instruction names, in order.
std::vector<MatrixElement> matrix_elements_of(const ptx::Instruction& instruction) {
  using enum MatrixElement;
  static const std::map<std::string_view, MatrixElement> names = {
      {"f16", f16}, {"bf16", bf16}, {"tf32", tf32}, {"f32", f32}, {"f64", f64}, {"s8", s8}, {"u8", u8}, {"s32", s32}};
  std::vector<MatrixElement> elements;
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto found = names.find(modifier); found != names.end()) elements.push_back(found->second);
  }
  return elements;
}

[[noreturn]] void refuse_matrix(const ptx::Instruction& instruction) {
  throw Unsupported("the instruction `" + instruction.spelling() + "`");
}

Fragment fragment_of(const ptx::Instruction& instruction, MatrixRole role, MatrixElement element) {
  using Shape = std::array<unsigned, 3>;
  const std::optional<Shape> shape = choose<Shape>(instruction, {{"m16n16k16", {16, 16, 16}},
                                                                 {"m32n8k16", {32, 8, 16}},
                                                                 {"m8n32k16", {8, 32, 16}},
                                                                 {"m16n16k8", {16, 16, 8}},
                                                                 {"m8n8k4", {8, 8, 4}}});
  const std::optional<Fragment> fragment =
      shape ? Fragment::of(role, element, (*shape)[0], (*shape)[1], (*shape)[2]) : std::nullopt;
  if (!fragment) refuse_matrix(instruction);
  return *fragment;
}

}  // namespace

bool Decoder::decode_matrix() {
  if (current_->opcode != "wmma") return false;
  Instruction& meeting = emit(Opcode::exchange);
  meeting.exchange = ExchangeOp::whole_warp;
  meeting.add_source(constant(all_lanes, narrow_bytes));
  if (current_->has("mma")) {
    decode_matrix_product();
  } else {
    decode_matrix_access();
  }
  return true;
}

std::vector<Slot> Decoder::fragment_slots(const ptx::Operand& list, const Fragment& fragment, bool are_results) {
  const auto parts = list.kind == ptx::Operand::Kind::vector ? std::span(list.parts) : std::span(&list, 1);
  if (parts.size() != fragment.registers) malformed("a fragment has the wrong number of registers");
  Type type = fragment.register_bytes() == wide_bytes ? Type::f64 : Type::b32;
  if (fragment.element == MatrixElement::f32) type = Type::f32;
  std::vector<Slot> slots;
  for (const ptx::Operand& part : parts) slots.push_back(are_results ? result(part, type) : source(part, type));
  return slots;
}

/// The types are those of d, a, b and c. Factors of f16 go unnamed.
void Decoder::decode_matrix_product() {
  std::vector<MatrixElement> types = matrix_elements_of(*current_);
  if (types.size() == 2) types.insert(types.begin() + 1, 2, MatrixElement::f16);
  const bool is_directed = current_->has("rz") || current_->has("rm") || current_->has("rp");
  if (types.size() != 4 || is_directed) refuse_matrix(*current_);
  const MatrixProduct product{fragment_of(*current_, MatrixRole::a, types[1]),
                              fragment_of(*current_, MatrixRole::b, types[2]),
                              fragment_of(*current_, MatrixRole::accumulator, types[3]),
                              fragment_of(*current_, MatrixRole::accumulator, types[0]), current_->has("satfinite")};

  Call call{.callee = "wmma.mma", .results = fragment_slots(operand(0), product.d, true), .product = product};
  std::size_t next = 1;
  for (const Fragment* fragment : {&product.a, &product.b, &product.c}) {
    for (const Slot slot : fragment_slots(operand(next++), *fragment, false)) call.arguments.push_back(slot);
  }
  emit(Opcode::call).target = static_cast<std::uint32_t>(function_.calls.size());
  function_.calls.push_back(std::move(call));
}

/// Memory holds the matrix line by line, where a line is a row or a column.
void Decoder::decode_matrix_access() {
  const bool stores = current_->has("store");
  const std::vector<MatrixElement> types = matrix_elements_of(*current_);
  if (types.size() != 1) refuse_matrix(*current_);
  const MatrixRole role =
      choose<MatrixRole>(*current_, {{"a", MatrixRole::a}, {"b", MatrixRole::b}}).value_or(MatrixRole::accumulator);
  const Fragment fragment = fragment_of(*current_, role, types[0]);
  const std::vector<Slot> registers = fragment_slots(operand(stores ? 1 : 0), fragment, !stores);
  const bool by_rows = current_->has("row");
  const auto line_of = [&](MatrixCell cell) { return by_rows ? cell.row : cell.column; };
  const auto place_of = [&](MatrixCell cell) { return by_rows ? cell.column : cell.row; };

  MemoryForm form;
  if (current_->has("shared") || current_->has("shared::cta")) form.space = ptx::Space::shared;
  if (current_->has("global")) form.space = ptx::Space::global;
  const Slot matrix = address_slot(operand(stores ? 0 : 1), form);
  const Slot stride = current_->operands.size() > 2
                          ? source(operand(2), Type::u32)
                          : constant(by_rows ? fragment.columns : fragment.rows, narrow_bytes);
  PerLane<std::uint32_t> lines;
  PerLane<std::uint32_t> places;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lines[lane] = line_of(fragment.cell(lane, 0));
    places[lane] = place_of(fragment.cell(lane, 0));
  }
  const unsigned bytes = fragment.element_bytes();
  if (form.space == ptx::Space::shared && role != MatrixRole::accumulator && bytes == 2) {
    require_wide_alignment(matrix, form.offset);
    require_wide_alignment(advanced(matrix, stride, bytes), form.offset);
  }
  const Slot first_element = new_register(narrow_bytes);
  emit_computation("mad.lo.u32", first_element,
                   {lane_constant(lines, narrow_bytes), stride, lane_constant(places, narrow_bytes)});

  // All the addresses come first, since a load may overwrite the register of the stride.
  std::map<unsigned, Slot> line_starts{{0, advanced(matrix, first_element, bytes)}};
  std::vector<ElementPlace> elements;
  for (unsigned index = 0; index < fragment.distinct_elements(); ++index) {
    const MatrixCell cell = fragment.cell(0, index);
    const unsigned line = line_of(cell);
    if (!line_starts.contains(line)) line_starts[line] = advanced(line_starts[0], stride, line * bytes);
    elements.push_back({line_starts[line], line, form.offset + (std::uint64_t{place_of(cell)} * bytes)});
  }

  const unsigned packed = fragment.elements_in_register();
  for (std::size_t number = 0; number < registers.size(); ++number) {
    if (number * packed < elements.size()) {
      move_fragment_register(registers[number], std::span(elements).subspan(number * packed, packed), bytes,
                             form.space);
    } else {
      emit_copy(registers[number], registers[number % (elements.size() / packed)]);
    }
  }
}

/// A GPU reads 16-bit factors from shared memory 16 bytes at a time. Such a read is made here only if it would fail.
void Decoder::require_wide_alignment(Slot address, std::uint64_t offset) {
  constexpr std::uint8_t bytes = 16;
  const bool is_wide = address.bytes == wide_bytes;
  const Slot low_bits = new_register(address.bytes);
  const Slot is_misaligned = new_register(0);
  const std::optional<Slot> guard = std::exchange(guard_, std::nullopt);
  emit_computation(is_wide ? "and.b64" : "and.b32", low_bits, {address, constant(bytes - 1, address.bytes)});
  emit_computation(is_wide ? "setp.ne.u64" : "setp.ne.u32", is_misaligned,
                   {low_bits, constant((0 - offset) % bytes, address.bytes)});
  if (guard) emit_computation("and.pred", is_misaligned, {is_misaligned, *guard});
  guard_ = is_misaligned;
  const std::array unused{new_register(wide_bytes), new_register(wide_bytes)};
  emit_access(Opcode::load, {offset, ptx::Space::shared, Type::b64, wide_bytes, bytes, bytes}, address, unused, {});
  guard_ = guard;
}

/// A register's elements take one access if they are neighbours in memory, and otherwise one each.
void Decoder::move_fragment_register(Slot value, std::span<const ElementPlace> elements, unsigned element_bytes,
                                     ptx::Space space) {
  const bool stores = current_->has("store");
  const auto move = [&](Slot slot, const ElementPlace& place, unsigned bytes) {
    const auto width = static_cast<std::uint8_t>(bytes);
    constexpr std::array types{Type::b8, Type::b16, Type::b32, Type::b64};
    const MemoryForm form{place.offset, space, types.at(std::countr_zero(bytes)), width, width, width};
    const std::span<const Slot> slots(&slot, 1);
    emit_access(stores ? Opcode::store : Opcode::load, form, place.line_start, stores ? slots.first(0) : slots,
                stores ? slots : slots.first(0));
  };
  if (elements.front().line == elements.back().line) {
    move(value, elements.front(), element_bytes * static_cast<unsigned>(elements.size()));
    return;
  }
  const Slot bits = constant(std::uint64_t{element_bytes} * 8, narrow_bytes);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    const Slot element = index == 0 ? value : new_register(narrow_bytes);
    const Slot shift = constant(index * element_bytes * 8, narrow_bytes);
    if (stores && index != 0) emit_computation("shr.u32", element, {value, shift});
    move(element, elements[index], element_bytes);
    if (!stores && index != 0) emit_computation("bfi.b32", value, {element, value, shift, bits});
  }
}

}  // namespace spanlab::emulator
