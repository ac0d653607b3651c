#include "conformance/kernel.hpp"

#include <fmt/format.h>

namespace spanlab::conformance {
namespace {

constexpr std::string_view module_header = ".version 8.3\n.target sm_90\n.address_size 64\n";

constexpr std::string_view kernel_frame = R"(
// {form}
.visible .entry {kernel}(.param .u64 sources, .param .u64 results, .param .u64 cells)
{{
  .reg .pred p<4>;
  .reg .b16 h<4>;
  .reg .b32 w<8>, thread, lane;
  .reg .b64 l<8>, input, output, cell, generic_cell, global_cell;
  mov.u32 w0, %tid.z; mov.u32 w1, %ntid.y; mov.u32 w2, %tid.y; mad.lo.u32 thread, w0, w1, w2;
  mov.u32 w2, %ntid.x; mov.u32 w0, %tid.x; mad.lo.u32 thread, thread, w2, w0;
  and.b32 lane, thread, 31;
  mov.u32 w0, %ctaid.z; mov.u32 w1, %nctaid.y; mov.u32 w2, %ctaid.y; mad.lo.u32 w0, w0, w1, w2;
  mov.u32 w1, %nctaid.x; mov.u32 w2, %ctaid.x; mad.lo.u32 w0, w0, w1, w2;
  mad.lo.u32 w0, w0, {threads}, thread;
  ld.param.u64 l0, [sources]; cvta.to.global.u64 l0, l0; mad.wide.u32 input, w0, {source_bytes}, l0;
  ld.param.u64 l0, [results]; cvta.to.global.u64 l0, l0; mad.wide.u32 output, w0, {result_bytes}, l0;
  ld.param.u64 l0, [cells]; cvta.to.global.u64 l0, l0; mad.wide.u32 global_cell, w0, {cell_bytes}, l0;
{before}  {{
  {code}
  }}
{after}  ret;
}}
)";

std::string place_cell(const Form& form) {
  const auto names = [&](std::string_view space) { return form.name.find(space) != std::string::npos; };
  std::string text = "  mov.u64 cell, global_cell;\n";
  std::string_view space = "global";
  if (names("shared")) {
    space = "shared";
    text = fmt::format("  .shared .align 16 .b8 tile[{}];\n  mov.u64 l0, tile; mad.wide.u32 cell, thread, {}, l0;\n",
                       form.block.count() * cell_bytes, cell_bytes);
  } else if (names("local")) {
    space = "local";
    text = fmt::format("  .local .align 16 .b8 depot[{}];\n  mov.u64 cell, depot;\n", cell_bytes);
  }
  text += fmt::format("  cvta.{}.u64 generic_cell, cell;\n", space);
  const bool instruction_names_space = form.name.find(space) < form.name.find(' ');
  return instruction_names_space ? text : text + "  mov.u64 cell, generic_cell;\n";
}

std::string load_source(const Value& value, std::size_t index) {
  const auto name = static_cast<char>('a' + index);
  const std::size_t offset = index * sizeof(std::uint64_t);
  if (value.type == ptx::Type::pred) {
    return fmt::format("  .reg .pred {0}; ld.global.b32 w0, [input+{1}]; setp.ne.u32 {0}, w0, 0;\n", name, offset);
  }
  return fmt::format("  .reg .b{2} {0}; ld.global.b{2} {0}, [input+{1}];\n", name, offset, 8 * value.bytes());
}

char result_name(std::size_t index) { return static_cast<char>('r' + index); }

std::string declare_result(const Value& value, std::size_t index) {
  const std::string type = value.type == ptx::Type::pred ? "pred" : fmt::format("b{}", 8 * value.bytes());
  return fmt::format("  .reg .{1} {0}; mov.{1} {0}, 0;\n", result_name(index), type);
}

std::string store_result(const Value& value, std::size_t index) {
  const std::size_t offset = index * sizeof(std::uint64_t);
  if (value.type == ptx::Type::pred) {
    return fmt::format("  selp.b32 w0, 1, 0, {}; st.global.b32 [output+{}], w0;\n", result_name(index), offset);
  }
  return fmt::format("  st.global.b{} [output+{}], {};\n", 8 * value.bytes(), offset, result_name(index));
}

std::string kernel_text(const Form& form, const std::string& name) {
  std::string before = place_cell(form);
  std::string after;
  for (std::size_t i = 0; i < form.sources.size(); ++i) before += load_source(form.sources[i], i);
  for (std::size_t i = 0; i < form.results.size(); ++i) {
    before += declare_result(form.results[i], i);
    after += store_result(form.results[i], i);
  }
  return fmt::format(kernel_frame, fmt::arg("form", form.name), fmt::arg("kernel", name),
                     fmt::arg("threads", form.block.count()), fmt::arg("source_bytes", sizeof(Sources)),
                     fmt::arg("result_bytes", sizeof(Results)), fmt::arg("cell_bytes", cell_bytes),
                     fmt::arg("before", before), fmt::arg("code", form.code), fmt::arg("after", after));
}

}  // namespace

std::string module_text(std::span<const Form> forms) {
  std::string text(module_header);
  for (std::size_t i = 0; i < forms.size(); ++i) text += forms[i].declarations + kernel_text(forms[i], kernel_name(i));
  return text;
}

std::string kernel_name(std::size_t index) { return fmt::format("form_{}", index); }

}  // namespace spanlab::conformance
