#include "conformance/form.hpp"

#include <algorithm>
#include <stdexcept>

namespace spanlab::conformance {
namespace {

using ptx::Type;

constexpr std::uint32_t threads_per_block = 64;

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char character : text) {
    if (character == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += character;
    }
  }
  return pieces;
}

void expand_choices(const std::string& text, std::vector<std::string>& names) {
  const std::size_t open = text.find('{');
  if (open == std::string::npos) {
    names.push_back(text);
    return;
  }
  const std::size_t close = text.find('}', open);
  for (const std::string& choice : split(text.substr(open + 1, close - open - 1), ',')) {
    expand_choices(std::string(text).replace(open, close + 1 - open, choice), names);
  }
}

void replace_all(std::string& text, std::string_view placeholder, const std::string& value) {
  for (std::size_t place = text.find(placeholder); place != std::string::npos; place = text.find(placeholder, place)) {
    text.replace(place, placeholder.size(), value);
  }
}

Value value_for(char letter, Type first, Type last) {
  switch (letter) {
    case 'T': return {last};
    case 'D': return {first};
    case 'W': return {ptx::size_of(last) == 2 ? Type::b32 : Type::b64};
    case 'p': return {Type::pred};
    case 'h': return {Type::b16};
    case 'w': return {Type::b32};
    case 'l': return {Type::b64};
    case 'f': return {Type::f32};
    case 'n': return {Type::u32, Range::bit_count};
    case 'x': return {Type::f32, Range::angle};
    default: throw std::logic_error(std::string("a signature has the unknown letter ") + letter);
  }
}

std::string plain_code(std::size_t source_count) {
  std::string code = "$OP r";
  for (std::size_t i = 0; i < source_count; ++i) code.append(", ").append(1, static_cast<char>('a' + i));
  return code + ";";
}

Form make_form(const Pattern& pattern, const std::string& name, unsigned depth) {
  const std::string spelling = split(name, ' ').front();
  std::vector<std::string> type_names = split(spelling, '.');
  std::erase_if(type_names, [](const std::string& word) { return !ptx::type_named(word); });
  if (type_names.empty()) type_names.emplace_back("b32");
  const Type first = *ptx::type_named(type_names.front());
  const Type last = *ptx::type_named(type_names.back());

  Form form{.name = name, .declarations = std::string(pattern.declarations), .tolerance = pattern.tolerance};
  const std::vector<std::string> letters = split(pattern.signature, ':');
  for (const char letter : letters.at(0)) form.results.push_back(value_for(letter, first, last));
  for (const char letter : letters.at(1)) form.sources.push_back(value_for(letter, first, last));

  form.code = pattern.code.empty() ? plain_code(form.sources.size()) : pattern.code;
  replace_all(form.code, "$OP", spelling);
  replace_all(form.code, "$T", type_names.back());
  replace_all(form.code, "$BITS", std::to_string(8 * ptx::size_of(last)));
  replace_all(form.code, "$BYTES", std::to_string(ptx::size_of(last)));

  // Pairs of edge values need more cases than single ones.
  form.grid = {form.sources.size() > 1 ? 3U : 1U, 1, depth};
  form.block = {threads_per_block};
  form.cooperative = pattern.cooperative;
  if (pattern.three_dimensional) {
    form.grid = {2, 3, 2 * depth};
    form.block = {5, 3, 3};
  }
  return form;
}

}  // namespace

std::size_t Value::bytes() const { return type == Type::pred ? 1 : std::max<std::size_t>(ptx::size_of(type), 2); }

std::span<const Family> families() {
  static constexpr Family all[] = {
      {"integer", integer_patterns},
      {"bits", bit_patterns},
      {"floating_point", floating_point_patterns},
      {"comparison", comparison_patterns},
      {"conversion", conversion_patterns},
      {"memory", memory_patterns},
      {"atomic", atomic_patterns},
      {"warp", warp_patterns},
      {"control", control_patterns},
      {"matrix", matrix_patterns},
      {"async_barrier", async_barrier_patterns},
      {"bulk_copy", bulk_copy_patterns},
      {"grid", grid_patterns},
      {"heap", heap_patterns},
  };
  return all;
}

std::vector<Form> forms_of(const Family& family, unsigned depth) {
  std::vector<Form> forms;
  for (const Pattern& pattern : family.patterns()) {
    std::vector<std::string> names;
    expand_choices(std::string(pattern.names), names);
    for (const std::string& name : names) forms.push_back(make_form(pattern, name, depth));
  }
  return forms;
}

}  // namespace spanlab::conformance
