#include "debug/symbols.hpp"

#include <algorithm>
#include <set>

#include "ptx/debug_info.hpp"
#include "run/build/diagnostics.hpp"
#include "support/files.hpp"

namespace spanlab::debug {
namespace {

namespace dwarf = ptx::dwarf;

/// The prologue has the line of the signature, and no parameter can be read until it is over.
std::uint32_t prologue_end_of(const ptx::Body& body) {
  if (body.instructions.empty()) return 0;
  const ptx::Instruction& first = body.instructions.front();
  const bool sets_stack = first.opcode == "mov" && first.operands.back().kind == ptx::Operand::Kind::variable &&
                          body.variables[first.operands.back().index].space == ptx::Space::local;
  if (!sets_stack && !first.has("param")) return 0;
  const auto next = std::ranges::find_if(body.locations, [](const auto& location) { return location.first > 0; });
  return next == body.locations.end() ? 0 : static_cast<std::uint32_t>(next->first);
}

}  // namespace

/// Fills in one Function from its PTX and its DWARF.
class Symbols::FunctionReader {
 public:
  FunctionReader(Unit& unit, Function& function)
      : unit_(unit), function_(function), body_(dwarf::parse_body(unit.module, *function.declaration, labels_)) {
    for (std::uint32_t index = 0; index < body_.registers.size(); ++index)
      registers_.emplace(body_.registers[index].name, index);
  }

  void read() {
    function_.globals = &unit_.globals;
    function_.prologue_end = prologue_end_of(body_);
    function_.stack_pointer = register_named("%SP");
    Scope& whole = function_.scopes.emplace_back(Scope{.function = ptx::short_name(function_.declaration->name)});
    for (const ptx::Instruction& instruction : body_.instructions) {
      const std::vector<ptx::SourceLine>& origin = body_.origins.at(instruction.origin);
      function_.instructions.push_back({origin.empty() ? SourceLine{} : unit_.line(origin.front()), &whole,
                                        instruction.opcode == "bra" || instruction.opcode == "ret"});
    }
    const auto described = unit_.descriptions.find(function_.declaration->name);
    if (described != unit_.descriptions.end()) read_scopes(*described->second, whole);
    for (const Scope& scope : function_.scopes) claim_instructions(scope);
  }

  static Variable variable_of(Unit& unit, const Entry& entry) {
    Variable variable{ptx::short_name(inherited(unit.entries, entry, &Entry::name)),
                      &unit.types.at(inherited(unit.entries, entry, &Entry::type))};
    variable.declared = unit.line(inherited(unit.entries, entry, &Entry::declared));
    if (entry.tag == dwarf::Tag::formal_parameter) variable.role = Variable::Role::parameter;
    if (entry.is_shared) variable.role = Variable::Role::shared;
    return variable;
  }

 private:
  [[nodiscard]] std::optional<std::uint32_t> register_named(const std::string& name) const {
    const auto found = registers_.find(name);
    return found == registers_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] CodeRange range_between(std::string_view begin, std::string_view end) const {
    const auto first = labels_.find(begin);
    const auto last = labels_.find(end);
    return first == labels_.end() || last == labels_.end() ? CodeRange{0, 0} : CodeRange{first->second, last->second};
  }

  void name_after(const Entry& entry, Scope& scope) const {
    scope.function = inherited(unit_.entries, entry, &Entry::name);
    scope.function = scope.function.empty() ? "(no name)" : ptx::short_name(scope.function);
    scope.declared = unit_.line(inherited(unit_.entries, entry, &Entry::declared));
    scope.call = unit_.line(entry.call);
  }

  void read_scopes(const Entry& described, Scope& whole) {
    name_after(described, whole);
    // An entry that is no scope, such as a local class, has null here.
    std::vector<Scope*> open{&whole};
    const Entry* const end = unit_.entries.data() + unit_.entries.size();
    for (const Entry* entry = &described + 1; entry != end && entry->depth > described.depth; ++entry) {
      open.resize(entry->depth - described.depth);
      Scope* const parent = open.back();
      open.push_back(parent == nullptr ? nullptr : add(*entry, *parent));
    }
    for (Scope& scope : function_.scopes)
      std::ranges::stable_sort(scope.variables, {}, [](const Variable& variable) { return variable.declared.number; });
  }

  /// Returns the scope that the entry opens, if any.
  Scope* add(const Entry& entry, Scope& parent) {
    if (entry.tag == dwarf::Tag::variable || entry.tag == dwarf::Tag::formal_parameter) add_variable(entry, parent);
    if (entry.tag != dwarf::Tag::lexical_block && entry.tag != dwarf::Tag::inlined_call) return nullptr;
    Scope& scope = function_.scopes.emplace_back(Scope{&parent, range_between(entry.code_begin, entry.code_end)});
    if (entry.tag == dwarf::Tag::inlined_call) name_after(entry, scope);
    return &scope;
  }

  void add_variable(const Entry& entry, Scope& scope) {
    Variable variable = variable_of(unit_, entry);
    // The compiler adds variables of its own, such as the `__begin1` of a range-based loop.
    if (variable.name.empty() || variable.name.starts_with("__")) return;
    const auto add_storage = [&](CodeRange range, const dwarf::Location& location) {
      variable.storage.push_back({range, location, register_named(location.register_name)});
    };
    if (entry.location_list) {
      for (const dwarf::ListedLocation& listed : unit_.location_lists[*entry.location_list])
        add_storage(range_between(listed.begin, listed.end), listed.location);
    } else {
      add_storage({}, entry.location);
    }
    scope.variables.push_back(std::move(variable));
  }

  /// A scope's range also covers whatever code lies between its parts, so a line of another file is not its own.
  void claim_instructions(const Scope& scope) {
    const auto size = [](const Scope& of) { return of.range.end - of.range.begin; };
    const SourceFile* const file = scope.body().declared.file;
    const std::size_t end = std::min<std::size_t>(scope.range.end, function_.instructions.size());
    for (std::size_t index = scope.range.begin; index < end; ++index) {
      Function::Instruction& instruction = function_.instructions[index];
      const bool is_foreign = instruction.line.is_users() && file != nullptr && file->in_library;
      if (!is_foreign && size(scope) <= size(*instruction.scope)) instruction.scope = &scope;
    }
  }

  Unit& unit_;
  Function& function_;
  dwarf::Labels labels_;
  ptx::Body body_;
  std::map<std::string, std::uint32_t> registers_;
};

SourceLine Symbols::Unit::line(ptx::SourceLine numbered) const {
  const auto found = files.find(numbered.file);
  return found == files.end() ? SourceLine{} : SourceLine{found->second, numbered.line};
}

Symbols::Symbols(const build::EmulatedBuild& build, Originals originals)
    : library_folders_(build.library_folders), originals_(std::move(originals)) {
  for (const build::DeviceCode& code : build.modules)
    index(units_.emplace_back(ptx::parse_module(read_file(code.debug_ptx))));
}

void Symbols::index(Unit& unit) {
  for (const auto& [number, path] : unit.module.files) unit.files[number] = &file(path);
  for (const ptx::Function& declaration : unit.module.functions) {
    if (declaration.is_defined) unit.declarations[declaration.name] = &declaration;
  }
  std::set<std::string> with_users_code;
  std::string latest;
  for (const Entry& entry : unit.entries) {
    if (entry.tag == dwarf::Tag::subprogram && entry.has_code) {
      latest = inherited(unit.entries, entry, &Entry::linkage_name);
      if (latest.empty()) latest = inherited(unit.entries, entry, &Entry::name);
      unit.descriptions[latest] = &entry;
    }
    if (!unit.line(inherited(unit.entries, entry, &Entry::declared)).is_users()) continue;
    if (entry.has_code) with_users_code.insert(latest);
    if (entry.tag == dwarf::Tag::variable && entry.depth == 1) {
      Variable& global = unit.globals.emplace_back(FunctionReader::variable_of(unit, entry));
      if (global.role == Variable::Role::local) global.role = Variable::Role::global;
      global.storage.push_back({.location = entry.location});
    }
  }
  for (const std::string& name : with_users_code) {
    if (const Function* function = function_of(unit, name)) add_lines_of(*function);
  }
}

void Symbols::add_lines_of(const Function& function) {
  const auto add = [&](SourceLine line, const Scope& scope) {
    if (!line.is_users()) return;
    const SourceLine declared = scope.body().declared;
    std::uint32_t& start = function_starts_.try_emplace(line, line.number).first->second;
    if (declared.file == line.file) start = std::min(start, declared.number);
  };
  for (std::size_t index = function.prologue_end; index < function.instructions.size(); ++index)
    add(function.instructions[index].line, *function.instructions[index].scope);
  for (const Scope& scope : function.scopes) {
    if (scope.parent != nullptr) add(scope.call, *scope.parent);
  }
}

const Function* Symbols::function_of(Unit& unit, const std::string& name) {
  const auto declared = unit.declarations.find(name);
  if (declared == unit.declarations.end()) return nullptr;
  const auto [entry, is_new] = unit.functions.try_emplace(name);
  if (is_new) {
    entry->second.declaration = declared->second;
    FunctionReader(unit, entry->second).read();
  }
  return &entry->second;
}

const Function* Symbols::function(std::size_t module, const std::string& name) {
  for (std::size_t i = 0; i < units_.size(); ++i) {
    if (const Function* found = function_of(units_[(module + i) % units_.size()], name)) return found;
  }
  return nullptr;
}

const SourceFile& Symbols::file(const std::string& path) {
  std::filesystem::path canonical = std::filesystem::weakly_canonical(path);
  const bool in_library =
      build::is_under(path, library_folders_) || build::is_under(canonical.string(), library_folders_);
  if (const auto original = originals_.find(canonical); original != originals_.end()) canonical = original->second;
  return files_.try_emplace(canonical, SourceFile{canonical, in_library}).first->second;
}

std::optional<SourceLine> Symbols::line_with_code(const std::filesystem::path& file, std::uint32_t line) const {
  const auto known = files_.find(std::filesystem::weakly_canonical(file));
  if (known == files_.end()) return std::nullopt;
  const auto next = function_starts_.lower_bound({&known->second, line});
  if (next == function_starts_.end() || next->first.file != &known->second || next->second > line) return std::nullopt;
  return next->first;
}

}  // namespace spanlab::debug
