/// @file
/// PTX text as data. Nothing here knows what an instruction does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::ptx {

/// Text that is not valid PTX. The message starts with the line.
class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::uint32_t line, const std::string& problem);
};

// clang-format off
enum class Type : std::uint8_t {
  pred,
  b8, b16, b32, b64, b128,
  u8, u16, u32, u64,
  s8, s16, s32, s64,
  f16, f16x2, bf16, bf16x2, f32, f64,
};
// clang-format on

/// The type that a modifier such as "u32" names, if it names one.
std::optional<Type> type_named(std::string_view name);
/// Bytes in one value; 1 for a predicate.
std::size_t size_of(Type type);
bool is_signed(Type type);
bool is_float(Type type);

enum class Space : std::uint8_t { generic, global, shared, local, constant, param, reg };

/// A line of a file in Module::files.
struct SourceLine {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  friend bool operator==(const SourceLine&, const SourceLine&) = default;
};

struct Operand {
  enum class Kind : std::uint8_t {
    reg,       ///< `index` in Body::registers; `name` is a video instruction's selector ("b0"), if any
    special,   ///< `name` is "%tid.x", "%laneid", ...; WARP_SZ is an integer
    integer,   ///< `value`, sign-extended
    real32,    ///< `value` holds a float's bits
    real64,    ///< `value` holds a double's bits
    variable,  ///< `index` in Body::variables, plus the offset `value`
    symbol,    ///< a module's variable or function called `name`, plus the offset `value`
    label,     ///< `index` in Body::instructions, which may be its size
    address,   ///< `[parts[0] + value]`; `parts` is empty for an absolute address
    vector,    ///< `{parts...}`
    list,      ///< `(parts...)` of a call, or the labels that a `.branchtargets` name stands for
    pair,      ///< `parts[0]|parts[1]`
    sink,      ///< `_`, and a call's prototype
  };
  Kind kind = Kind::sink;
  bool negated = false;  ///< `!p`
  std::uint32_t index = 0;
  std::uint64_t value = 0;
  std::string name;
  std::vector<Operand> parts;
};

/// One statement. The comment `// spanlab.op.b32 a, b, identity, result;` is one too, with the opcode "spanlab".
struct Instruction {
  std::string opcode;                  ///< "ld"
  std::vector<std::string> modifiers;  ///< "global", "L2::128B", "u32": in the order written, without dots
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::uint32_t origin = 0;                 ///< index in Body::origins
  std::uint32_t text_line = 0;              ///< line of the PTX text
  std::optional<std::uint32_t> used_bytes;  ///< from a `.pragma "used_bytes_mask"` just before it

  [[nodiscard]] bool has(std::string_view modifier) const;
  /// The modifiers that are types, in order.
  [[nodiscard]] std::vector<Type> types() const;
  /// "ld.global.u32"
  [[nodiscard]] std::string spelling() const;
};

/// An address inside an initialiser, known only once the module is loaded.
struct Relocation {
  std::size_t offset = 0;  ///< where in the variable it goes
  std::string symbol;
  std::uint64_t addend = 0;
  bool generic = false;              ///< written `generic(symbol)`
  std::optional<unsigned> one_byte;  ///< for `0xFF00(symbol)`: the only byte of the address that is stored
};

/// Memory declared in a module or a function, or a parameter.
struct Variable {
  std::string name;
  Space space = Space::global;
  Type type = Type::b8;
  std::size_t bytes = 0;  ///< 0 for `name[]`
  std::size_t alignment = 1;
  bool external = false;
  bool managed = false;
  std::vector<std::byte> initial;  ///< may be shorter than `bytes`; the rest is zero
  std::vector<Relocation> relocations;
};

/// Scopes are resolved: two registers of one name in different braces are two entries. Only registers that are used
/// are listed.
struct Register {
  std::string name;
  Type type = Type::b32;
};

struct Body {
  std::vector<Register> registers;
  /// The function's results, then its parameters, then what the body declares (`.param`, `.local`, `.shared`).
  std::vector<Variable> variables;
  std::vector<Instruction> instructions;
  /// Each is a `.loc` and its `inlined_at` chain, innermost first. Entry 0 is empty: no line is known.
  std::vector<std::vector<SourceLine>> origins;
  /// Every `.loc` in order, those with no instruction of their own too: the next instruction's index, and the origin.
  std::vector<std::pair<std::size_t, std::uint32_t>> locations;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  bool is_defined = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint32_t max_threads = 0;       ///< the product of `.maxntid`, or 0
  std::uint32_t required_threads = 0;  ///< the product of `.reqntid`, or 0
  bool uses_clusters = false;
  std::size_t body_begin = 0;  ///< the body's place in Module::text
  std::size_t body_end = 0;
  std::uint32_t body_line = 0;
};

struct Module {
  std::string text;
  std::map<std::uint32_t, std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;  ///< one for each name: a definition replaces its declaration
  /// The place in `text` of each `.section`'s contents, by name (".debug_info").
  std::map<std::string, std::pair<std::size_t, std::size_t>, std::less<>> sections;
};

/// Reads declarations and only finds the ends of bodies, since a library's PTX is huge and little of it runs.
Module parse_module(std::string text);
Body parse_body(const Module& module, const Function& function);

}  // namespace spanlab::ptx
