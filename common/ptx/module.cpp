#include "ptx/module.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "ptx/constant.hpp"
#include "ptx/declaration.hpp"
#include "ptx/lexer.hpp"

namespace spanlab::ptx {
namespace {

/// Compilers write a path's quotes and backslashes with a backslash, and other unusual bytes in octal.
std::string unescaped(std::string_view text) {
  constexpr std::size_t octal_digits = 3;
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '\\';
    if (is_escape) ++i;
    const auto code = is_escape ? integer_literal("0" + std::string(text.substr(i, octal_digits))) : std::nullopt;
    plain += code ? static_cast<char>(*code) : text[i];
    if (code) i += octal_digits - 1;
  }
  return plain;
}

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), lexer_(module.text, 1) {}

  void parse() {
    while (!lexer_.at(Token::Kind::end)) parse_directive();
    for (const Alias& alias : aliases_) resolve(alias);
  }

 private:
  struct Alias {
    std::string_view name;
    std::string_view target;
    std::uint32_t line;
  };

  void parse_directive() {
    if (lexer_.accept_dotted("version")) {
      lexer_.expect(Token::Kind::number, "a version");
    } else if (lexer_.accept_dotted("target")) {
      parse_target();
    } else if (lexer_.accept_dotted("address_size")) {
      if (parse_count(lexer_, "an address size") != 64) lexer_.fail("only 64-bit addresses are supported");
    } else if (lexer_.accept_dotted("file")) {
      parse_file();
    } else if (lexer_.accept_dotted("section")) {
      const std::string name = "." + std::string(lexer_.expect(Token::Kind::dotted, "a section's name"));
      const Lexer::Block block = lexer_.skip_block();
      module_.sections.try_emplace(name, block.begin, block.end);
    } else if (lexer_.accept_dotted("pragma")) {
      lexer_.skip_past(';');
    } else if (lexer_.accept_dotted("alias")) {
      parse_alias();
    } else if (!lexer_.accept(';')) {
      parse_declaration();
    }
  }

  void parse_target() {
    do {
      lexer_.expect(Token::Kind::name, "a target");
    } while (lexer_.accept(','));
  }

  void parse_file() {
    std::string& path = module_.files[parse_count(lexer_, "a file's number")];
    path = unescaped(lexer_.expect(Token::Kind::string, "a file's name"));
    if (lexer_.at(Token::Kind::string)) path += "/" + unescaped(lexer_.take());  // clang gives the folder apart
    while (lexer_.accept(',')) lexer_.expect(Token::Kind::number, "a file's time or size");
  }

  void parse_alias() {
    const std::string_view name = lexer_.expect(Token::Kind::name, "a function's name");
    lexer_.expect(',');
    aliases_.push_back({name, lexer_.expect(Token::Kind::name, "a function's name"), lexer_.line()});
    lexer_.expect(';');
  }

  void resolve(const Alias& alias) {
    const auto target = function_places_.find(alias.target);
    if (target == function_places_.end() || !module_.functions[target->second].is_defined) {
      throw SyntaxError(alias.line, "`" + std::string(alias.target) + "` is not a defined function");
    }
    Function copy = module_.functions[target->second];
    copy.name = alias.name;
    add(alias.name, std::move(copy));
  }

  void parse_declaration() {
    const bool external = lexer_.accept_dotted("extern");
    if (!lexer_.accept_dotted("visible") && !lexer_.accept_dotted("weak")) lexer_.accept_dotted("common");
    const bool is_kernel = lexer_.accept_dotted("entry");
    if (is_kernel || lexer_.accept_dotted("func")) {
      parse_function(is_kernel);
      return;
    }
    Specifiers specifiers = parse_specifiers(lexer_);
    specifiers.external = external;
    if (specifiers.space == Space::reg || specifiers.space == Space::param) {
      lexer_.fail("registers and parameters must be declared in a function");
    }
    do {
      const std::string_view name = lexer_.peek().text;
      add(name, parse_variable(lexer_, specifiers));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parse_function(bool is_kernel) {
    Function function{.is_kernel = is_kernel};
    if (lexer_.accept_dotted("attribute")) parse_attributes(lexer_);
    if (!is_kernel) function.results = parse_parameters();
    const std::string_view name = lexer_.expect(Token::Kind::name, "a function's name");
    function.name = name;
    function.parameters = parse_parameters();
    while (lexer_.at(Token::Kind::dotted)) parse_tuning(function);
    if (!lexer_.accept(';')) {
      const Lexer::Block block = lexer_.skip_block();
      function.is_defined = true;
      function.body_begin = block.begin;
      function.body_end = block.end;
      function.body_line = block.line;
    }
    add(name, std::move(function));
  }

  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept('(')) return parameters;
    while (!lexer_.accept(')')) {
      if (!parameters.empty()) lexer_.expect(',');
      const Specifiers specifiers = parse_specifiers(lexer_);
      if (specifiers.space != Space::param && specifiers.space != Space::reg) {
        lexer_.fail("a parameter must be .param or .reg");
      }
      parameters.push_back(parse_variable(lexer_, specifiers));
    }
    return parameters;
  }

  /// One directive between a function's parameters and its body.
  void parse_tuning(Function& function) {
    const std::string_view directive = lexer_.take();
    if (directive == "pragma") {
      lexer_.skip_past(';');
      return;
    }
    std::uint64_t product = 1;
    if (lexer_.at(Token::Kind::number)) {
      do {
        product *= parse_count(lexer_, "a count");
        product = std::min<std::uint64_t>(product, std::numeric_limits<std::uint32_t>::max());
      } while (lexer_.accept(','));
    }
    if (directive == "maxntid") function.max_threads = product;
    if (directive == "reqntid") function.required_threads = product;
    if (directive == "explicitcluster" || directive == "reqnctapercluster") function.uses_clusters = true;
  }

  void add(std::string_view name, Function function) {
    const auto [place, is_new] = function_places_.try_emplace(name, module_.functions.size());
    if (is_new) {
      module_.functions.push_back(std::move(function));
    } else if (function.is_defined) {
      if (module_.functions[place->second].is_defined) lexer_.fail("`" + function.name + "` is defined twice");
      module_.functions[place->second] = std::move(function);
    }
  }

  void add(std::string_view name, Variable variable) {
    const auto [place, is_new] = variable_places_.try_emplace(name, module_.variables.size());
    if (is_new) {
      module_.variables.push_back(std::move(variable));
    } else if (!variable.external) {
      if (!module_.variables[place->second].external) lexer_.fail("`" + variable.name + "` is defined twice");
      module_.variables[place->second] = std::move(variable);
    }
  }

  Module& module_;
  Lexer lexer_;
  std::unordered_map<std::string_view, std::size_t> function_places_;
  std::unordered_map<std::string_view, std::size_t> variable_places_;
  std::vector<Alias> aliases_;
};

}  // namespace

Module parse_module(std::string text) {
  Module module{.text = std::move(text)};
  ModuleParser(module).parse();
  return module;
}

}  // namespace spanlab::ptx
