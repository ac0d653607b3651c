#include <utility>

#include "ptx/constant.hpp"
#include "ptx/declaration.hpp"
#include "ptx/dwarf.hpp"
#include "ptx/lexer.hpp"
#include "ptx/module.hpp"
#include "ptx/operand.hpp"
#include "ptx/origins.hpp"
#include "ptx/scopes.hpp"

namespace spanlab::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t deepest_scope = 256;
/// Each use of a `.branchtargets` list copies it, so a short text could otherwise ask for a great deal of memory.
constexpr std::size_t most_branch_targets = std::size_t{1} << 18;

class BodyParser {
 public:
  BodyParser(const Module& module, const Function& function, Body& body, dwarf::Labels* labels = nullptr)
      : body_(body),
        labels_(labels),
        lexer_(std::string_view(module.text).substr(function.body_begin, function.body_end - function.body_begin),
               function.body_line),
        scopes_(body.registers),
        origins_(body.origins) {
    for (const Variable& result : function.results) declare(result.name, result);
    for (const Variable& parameter : function.parameters) declare(parameter.name, parameter);
    scopes_.open();
  }

  void parse() {
    while (!lexer_.at(Token::Kind::end)) parse_statement();
    for (std::size_t i = 0; i < body_.instructions.size(); ++i) {
      Instruction& instruction = body_.instructions[i];
      for (Operand& operand : instruction.operands) resolve_label(operand, instruction_scopes_[i], instruction);
    }
  }

 private:
  void parse_statement() {
    if (lexer_.accept('{')) {
      if (scopes_.depth() == deepest_scope) lexer_.fail("braces are nested too deeply");
      scopes_.open();
    } else if (scopes_.depth() > 1 && lexer_.accept('}')) {
      scopes_.close();
    } else if (lexer_.at(Token::Kind::dotted)) {
      parse_directive();
    } else if (!lexer_.accept(';')) {
      parse_instruction_or_label();
    }
  }

  void parse_directive() {
    if (lexer_.accept_dotted("loc")) {
      origins_.parse_location(lexer_);
      body_.locations.emplace_back(body_.instructions.size(), origins_.current());
    } else if (lexer_.accept_dotted("pragma")) {
      parse_pragma();
    } else {
      parse_declaration();
    }
  }

  void parse_pragma() {
    constexpr std::string_view used_bytes = "used_bytes_mask ";
    do {
      const std::string_view text = lexer_.expect(Token::Kind::string, "a pragma's text");
      if (text.starts_with(used_bytes)) used_bytes_ = integer_literal(text.substr(used_bytes.size()));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parse_declaration() {
    const bool external = lexer_.accept_dotted("extern");
    Specifiers specifiers = parse_specifiers(lexer_);
    specifiers.external = external;
    do {
      const std::string_view name = lexer_.peek().text;
      if (specifiers.space == Space::reg) {
        parse_register(specifiers);
      } else {
        declare(name, parse_variable(lexer_, specifiers));
      }
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parse_register(const Specifiers& specifiers) {
    const std::string_view name = lexer_.expect(Token::Kind::name, "a register's name");
    std::optional<std::uint32_t> count;
    if (lexer_.accept('<')) {
      count = parse_count(lexer_, "a number of registers");
      lexer_.expect('>');
    }
    require_new(name, scopes_.declare_register(name, specifiers.type, specifiers.vector_width, count));
  }

  void declare(std::string_view name, Variable variable) {
    const auto index = static_cast<std::uint32_t>(body_.variables.size());
    require_new(name, variable.space == Space::reg ? scopes_.declare_register(name, variable.type, 1, std::nullopt)
                                                   : scopes_.declare_variable(name, index));
    body_.variables.push_back(std::move(variable));
  }

  void require_new(std::string_view name, bool is_new) const {
    if (!is_new) lexer_.fail("`" + std::string(name) + "` is declared twice");
  }

  void parse_instruction_or_label() {
    Instruction instruction{.origin = origins_.current(), .text_line = lexer_.line()};
    if (labels_ != nullptr && !origins_.has_line()) instruction.origin = 0;
    if (lexer_.accept('@')) {
      instruction.guard = parse_guard(lexer_, scopes_);
      if (body_.registers[instruction.guard->index].type != Type::pred) lexer_.fail("a guard must be a predicate");
    }
    const std::string_view name = lexer_.expect(Token::Kind::name, "an instruction");
    if (!instruction.guard && lexer_.accept(':')) {
      if (labels_ != nullptr) labels_->emplace(name, body_.instructions.size());
      require_new(name, scopes_.declare_label(name, parse_labelled()));
      return;
    }
    instruction.opcode = name;
    while (lexer_.at(Token::Kind::dotted)) instruction.modifiers.emplace_back(lexer_.take());
    const auto parse_one = name == "call" ? parse_call_operand : parse_operand;
    if (!lexer_.at(';')) {
      do {
        instruction.operands.push_back(parse_one(lexer_, scopes_));
      } while (lexer_.accept(','));
    }
    lexer_.expect(';');
    instruction.used_bytes = std::exchange(used_bytes_, std::nullopt);
    body_.instructions.push_back(std::move(instruction));
    instruction_scopes_.push_back(scopes_.current());
  }

  /// What the label that was just read stands for.
  Operand parse_labelled() {
    if (lexer_.accept_dotted("callprototype") || lexer_.accept_dotted("calltargets")) {
      lexer_.skip_past(';');
      return {.kind = Kind::sink};
    }
    if (!lexer_.accept_dotted("branchtargets")) {
      return {.kind = Kind::label, .index = static_cast<std::uint32_t>(body_.instructions.size())};
    }
    Operand targets{.kind = Kind::list};
    do {
      targets.parts.push_back({.kind = Kind::symbol, .name = std::string(lexer_.expect(Token::Kind::name, "a label"))});
    } while (lexer_.accept(','));
    lexer_.expect(';');
    return targets;
  }

  void resolve_label(Operand& operand, Scopes::Id scope, const Instruction& user) {
    if (operand.kind != Kind::symbol) return;
    const Operand* meaning = scopes_.find_label(operand.name, scope);
    if (meaning == nullptr) {
      if (user.opcode == "bra" || user.opcode == "brx") fail_on_label(operand, user);
      return;
    }
    branch_targets_ += meaning->parts.size();
    if (branch_targets_ > most_branch_targets) throw SyntaxError(user.text_line, "too many branch targets");
    operand = {.kind = meaning->kind, .index = meaning->index};
    for (const Operand& name : meaning->parts) {
      const Operand* target = scopes_.find_label(name.name, scope);
      if (target == nullptr || target->kind != Kind::label) fail_on_label(name, user);
      operand.parts.push_back(*target);
    }
  }

  [[noreturn]] static void fail_on_label(const Operand& label, const Instruction& user) {
    throw SyntaxError(user.text_line, "the label `" + label.name + "` is not defined");
  }

  Body& body_;
  dwarf::Labels* labels_;
  Lexer lexer_;
  Scopes scopes_;
  OriginTracker origins_;
  std::vector<Scopes::Id> instruction_scopes_;
  std::optional<std::uint32_t> used_bytes_;
  std::size_t branch_targets_ = 0;
};

}  // namespace

Body parse_body(const Module& module, const Function& function) {
  Body body;
  BodyParser(module, function, body).parse();
  return body;
}

Body dwarf::parse_body(const Module& module, const Function& function, Labels& labels) {
  Body body;
  BodyParser(module, function, body, &labels).parse();
  return body;
}

}  // namespace spanlab::ptx
