#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

#include "ptx/debug_info.hpp"

namespace spanlab::ptx {
namespace {

bool continues_a_name(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Erases each qualifier that starts like this, up to and including its `::`.
void erase_namespaces(std::string& text, std::string_view start) {
  for (std::size_t begin = text.find(start); begin != std::string::npos; begin = text.find(start, begin)) {
    std::size_t end = begin + start.size();
    while (end < text.size() && continues_a_name(text[end])) ++end;
    if (text.compare(end, 2, "::") == 0 && (begin == 0 || !continues_a_name(text[begin - 1]))) {
      text.erase(begin, end + 2 - begin);
    } else {
      begin = end;
    }
  }
}

/// Where the symbols of `operator<<` or `operator()` end, given where they begin.
std::size_t operator_end(std::string_view text, std::size_t begin) {
  if (text.substr(begin).starts_with("()")) return begin + 2;
  return std::min(text.find_first_not_of("+-*/%^&|~!=<>,[]", begin), text.size());
}

}  // namespace

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  if (!plain) return name;
  std::string text = plain.get();
  erase_namespaces(text, "_INTERNAL_");  // nvcc's wrapper around names with internal linkage
  return text;
}

std::string short_name(const std::string& name) {
  const std::string text = demangle(name);
  if (text == name) return name;
  // The last word outside all brackets, unless it is a qualifier that follows the parameters.
  std::string last;
  int depth = 0;
  for (std::size_t place = 0; place < text.size();) {
    std::size_t end = place;
    while (end < text.size() && continues_a_name(text[end])) ++end;
    if (end == place) {
      const char symbol = text[place++];
      if (std::string_view("(<[{").find(symbol) != std::string_view::npos) ++depth;
      if (std::string_view(")>]}").find(symbol) != std::string_view::npos && depth > 0) --depth;
      continue;
    }
    if (text.compare(place, end - place, "operator") == 0) end = operator_end(text, end);
    const std::string word = text.substr(place, end - place);
    if (depth == 0 && word != "const" && word != "volatile") last = word;
    place = end;
  }
  return last.empty() ? text : last;
}

}  // namespace spanlab::ptx
