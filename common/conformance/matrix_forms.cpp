// Tensor cores. The ISA says neither which lane holds which element nor how sums are rounded, so these forms fill and
// read the registers of fragments one by one.
#include <fmt/format.h>

#include <deque>

#include "conformance/form.hpp"

namespace spanlab::conformance {
namespace {

/// A way to draw a 32-bit word: random bits where `random` has ones, and then the bits of `fixed`.
struct WordDraw {
  std::uint32_t random = 0xffffffff;
  std::uint32_t fixed = 0;
};

/// The registers x0, x1, ... of a fragment, or y0, y1, ... and so on.
struct FragmentRegisters {
  char name;
  unsigned count;
  bool is_wide = false;

  [[nodiscard]] std::string declaration() const { return fmt::format(".reg .b{} {}<8>;", is_wide ? 64 : 32, name); }

  [[nodiscard]] std::string list() const {
    std::string text;
    for (unsigned i = 0; i < count; ++i) text += fmt::format("{}{}{}", i == 0 ? "{" : ", ", name, i);
    return text + "}";
  }

  /// A wide register has the drawn word as its upper half.
  [[nodiscard]] std::string fill(WordDraw draw = {}) const {
    std::string text = declaration();
    for (unsigned i = 0; i < count; ++i) {
      text += fmt::format(R"(
        mad.lo.u64 l7, l7, 6364136223846793005, 1442695040888963407; mov.b64 {{w0, w1}}, l7;
        and.b32 w1, w1, {}; or.b32 w1, w1, {};)",
                          draw.random, draw.fixed);
      text += is_wide ? fmt::format("mov.b64 {}{}, {{w0, w1}};", name, i) : fmt::format("mov.b32 {}{}, w1;", name, i);
    }
    return text;
  }

  /// Folds all the registers into the two results, so that one wrong bit shows.
  [[nodiscard]] std::string fold() const {
    std::string text;
    for (unsigned i = 0; i < count; ++i) {
      text += is_wide ? fmt::format("mov.b64 l0, {}{};", name, i) : fmt::format("cvt.u64.u32 l0, {}{};", name, i);
      text += fmt::format("mad.lo.u64 {0}, {0}, 0x100000001b3, l0;\n", i % 2 == 0 ? 'r' : 's');
    }
    return text;
  }
};

/// Seeds the generator in l7, and points l6 at the warp's 1,024 bytes of cells.
constexpr std::string_view matrix_prologue =
    R"(mad.wide.u32 l7, thread, 0x9e3779b9, a; mul.lo.u64 l7, l7, 0x9e3779b97f4a7c15;
  shr.u64 l0, l7, 29; xor.b64 l7, l7, l0; mad.wide.s32 l6, lane, -32, cell;)";

struct MatrixShape {
  std::string_view name;
  unsigned a_share;  ///< of the elements in a 16 x 16 tile, in halves
  unsigned b_share;
};
constexpr MatrixShape matrix_shapes[] = {{"m16n16k16", 2, 2}, {"m32n8k16", 4, 1}, {"m8n32k16", 1, 4}};

/// The sizes of the factors and of the addend in a product.
struct Magnitudes {
  std::string_view words;
  WordDraw half;
  WordDraw brain_float;
  WordDraw single;
  WordDraw single_addend;
};
// clang-format off
constexpr Magnitudes like_size = {"of like size",
    {0x8fff8fff, 0x30003000}, {0x81ff81ff, 0x3e003e00}, {0x81ffffff, 0x3e000000}, {0x83ffffff, 0x3c000000}};
constexpr Magnitudes other_sizes[] = {
    {"of unlike size",
     {0xbfffbfff}, {0x87ff87ff, 0x38003800}, {0x87ffffff, 0x38000000}, {0x8fffffff, 0x30000000}},
    {"near underflow",
     {0x8fff8fff}, {0x83ff83ff, 0x1c001c00}, {0x83ffffff, 0x1c000000}, {0x800fffff}},
    {"of any bits", {}, {}, {}, {}},
    {"of powers of two", {0xfc00fc00}, {0xff80ff80}, {0xff800000}, {0xff800000}},
    {"of zeros", {0x80008000}, {0x80008000}, {0x80000000}, {0x80000000}},
};
// clang-format on

class MatrixTable {
 public:
  MatrixTable() {
    patterns_.push_back({"cvt.{rna,rna.satfinite,rn,rz,rn.relu,rz.relu}.tf32.f32", "w:f"});
    for (const MatrixShape& shape : matrix_shapes) add_shape(shape);
    add_loads("{a,b}", "m16n16k8", "tf32", {'x', 4});
    add_accumulator("m16n16k8", "f32", {'x', 8});
    add_loads("{a,b}", "m8n8k4", "f64", {'x', 1, true});
    add_accumulator("m8n8k4", "f64", {'x', 2, true});
    add_other_addresses();

    add_real_products("{row,col}.{row,col}", like_size);
    for (const Magnitudes& sizes : other_sizes) add_real_products("row.col", sizes);
    constexpr WordDraw near_one{0x803fffff, 0x3fc00000};
    add_product("{row,col}.{row,col}.m8n8k4{,.rn}.f64.f64.f64.f64", {'x', 1, true}, {'y', 1, true}, {'z', 2, true}, 2,
                near_one, near_one);
  }

  [[nodiscard]] std::span<const Pattern> patterns() const { return patterns_; }

 private:
  void add(std::string names, const std::string& code) {
    patterns_.push_back(
        {texts_.emplace_back(std::move(names)), "ll:l", texts_.emplace_back(std::string(matrix_prologue) + code)});
  }

  void add_shape(const MatrixShape& shape) {
    add_loads("{a,b}", shape.name, "f16", {'x', 8});
    add_loads("a", shape.name, "bf16", {'x', 2 * shape.a_share});
    add_loads("b", shape.name, "bf16", {'x', 2 * shape.b_share});
    add_loads("a", shape.name, "{s8,u8}", {'x', shape.a_share});
    add_loads("b", shape.name, "{s8,u8}", {'x', shape.b_share});
    add_accumulator(shape.name, "f16", {'x', 4});
    add_accumulator(shape.name, "{f32,s32}", {'x', 8});
    const auto add_integer_product = [&](std::string_view rest, WordDraw addend) {
      add_product(fmt::format("{{row,col}}.{{row,col}}.{}.s32.{}", shape.name, rest), {'x', shape.a_share},
                  {'y', shape.b_share}, {'z', 8}, 8, {}, addend);
    };
    add_integer_product("{s8.s8,u8.u8}.s32", {});
    if (shape.a_share == shape.b_share)
      add_integer_product("s8.s8.s32{,.satfinite} near overflow", {0xffff, 0x7fff0000});
  }

  static std::string fill_cell() {
    return FragmentRegisters{'m', 8}.fill() + R"(st.v4.b32 [generic_cell], {m0, m1, m2, m3};
      st.v4.b32 [generic_cell+16], {m4, m5, m6, m7}; bar.sync 0;)";
  }

  static std::string load_code(FragmentRegisters fragment, std::string_view address) {
    return fill_cell() + fragment.declaration() + fmt::format("$OP {}, {};", fragment.list(), address) +
           fragment.fold();
  }

  static std::string store_code(FragmentRegisters fragment, std::string_view address, std::string_view stride) {
    return fill_cell() + fragment.fill() + fmt::format("$OP {}, {}{};", address, fragment.list(), stride) +
           "bar.sync 0; ld.v4.b32 {m0, m1, m2, m3}, [generic_cell]; ld.v4.b32 {m4, m5, m6, m7}, [generic_cell+16];" +
           FragmentRegisters{'m', 8}.fold();
  }

  void add_loads(std::string_view matrix, std::string_view shape, std::string_view type, FragmentRegisters fragment) {
    add(fmt::format("wmma.load.{}.sync.aligned.{{row,col}}.{}.global.{}", matrix, shape, type),
        load_code(fragment, "[l6]"));
  }

  void add_accumulator(std::string_view shape, std::string_view type, FragmentRegisters fragment) {
    add_loads("c", shape, type, fragment);
    add(fmt::format("wmma.store.d.sync.aligned.{{row,col}}.{}.global.{}", shape, type),
        store_code(fragment, "[l6]", ""));
  }

  /// With a stride of 32, the two warps' tiles of halves lie side by side in the first warp's cells.
  void add_other_addresses() {
    const std::string side_by_side =
        "mad.wide.s32 l6, thread, -32, cell; and.b32 w7, thread, 32; "
        "mad.wide.u32 l6, w7, 1, l6; mov.b32 w7, 32;";
    const std::string rest =
        ".sync.aligned.{row,col}.m16n16k16{.shared.f16,.global.f16,.f16 to shared,.f16 to global} strided";
    add("wmma.load.{a,b}" + rest, side_by_side + load_code({'x', 8}, "[l6], w7"));
    add("wmma.load.c" + rest, side_by_side + load_code({'x', 4}, "[l6+64], 32"));
    add("wmma.store.d" + rest, side_by_side + store_code({'x', 4}, "[l6]", ", w7"));
    add("wmma.load.{a,b}.sync.aligned.{row,col}.m16n16k8.shared.tf32", load_code({'x', 4}, "[l6], 16"));
    add("wmma.load.c.sync.aligned.{row,col}.m16n16k16.shared.f32 with a stride of 0", load_code({'x', 8}, "[l6], 0"));
  }

  void add_real_products(std::string_view layouts, const Magnitudes& sizes) {
    const auto name = [&](std::string_view shape, std::string_view types) {
      return fmt::format("{}.{}.{} {}", layouts, shape, types, sizes.words);
    };
    for (const MatrixShape& shape : matrix_shapes) {
      add_product(name(shape.name, "f32.f32"), {'x', 8}, {'y', 8}, {'z', 8}, 8, sizes.half, sizes.single_addend);
      add_product(name(shape.name, "f16.f16"), {'x', 8}, {'y', 8}, {'z', 4}, 4, sizes.half, sizes.half);
      add_product(name(shape.name, "f32.f16"), {'x', 8}, {'y', 8}, {'z', 4}, 8, sizes.half, sizes.half);
      add_product(name(shape.name, "f16.f32"), {'x', 8}, {'y', 8}, {'z', 8}, 4, sizes.half, sizes.single_addend);
      add_product(name(shape.name, "f32.bf16.bf16.f32"), {'x', 2 * shape.a_share}, {'y', 2 * shape.b_share}, {'z', 8},
                  8, sizes.brain_float, sizes.single_addend);
      if (&sizes != &like_size) break;
    }
    add_product(name("m16n16k8", "f32.tf32.tf32.f32"), {'x', 4}, {'y', 4}, {'z', 8}, 8, sizes.single,
                sizes.single_addend);
  }

  void add_product(const std::string& name, FragmentRegisters a, FragmentRegisters b, FragmentRegisters c,
                   unsigned result_count, WordDraw factors, WordDraw addend) {
    const FragmentRegisters d{'v', result_count, c.is_wide};
    add("wmma.mma.sync.aligned." + name,
        a.fill(factors) + b.fill(factors) + c.fill(addend) + d.declaration() +
            fmt::format("$OP {}, {}, {}, {};", d.list(), a.list(), b.list(), c.list()) + d.fold());
  }

  std::deque<std::string> texts_;
  std::vector<Pattern> patterns_;
};

}  // namespace

std::span<const Pattern> matrix_patterns() {
  static const MatrixTable table;
  return table.patterns();
}

}  // namespace spanlab::conformance
