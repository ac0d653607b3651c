#include "emulator/program.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <filesystem>
#include <limits>
#include <set>
#include <utility>

#include "emulator/address.hpp"
#include "emulator/decode/passes.hpp"

namespace spanlab::emulator {
namespace {

/// How deep drafts and initialisers may lead to more of their kind.
constexpr unsigned max_nesting = 64;
constexpr std::uint32_t max_call_depth = 1024;

/// Gives a variable another value until the end of the scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

std::string normal_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, error);
  return error ? path : resolved.string();
}

void remove_async_instructions(Function& function) {
  std::vector<bool> removed(function.code.size());
  for (std::size_t pc = 0; pc < removed.size(); ++pc) removed[pc] = function.code[pc].opcode == Opcode::async;
  remove_instructions(function, removed);
}

/// Gives each instruction an origin of its own, which no later step changes, and returns the place of each origin.
std::vector<PtxPlace> separate_origins(const ptx::Function& function, ptx::Body& body) {
  std::vector<PtxPlace> places{{.function = &function}};
  std::vector<std::vector<ptx::SourceLine>> origins(1);
  for (std::uint32_t index = 0; index < body.instructions.size(); ++index) {
    origins.push_back(body.origins.at(std::exchange(body.instructions[index].origin, index + 1)));
    places.push_back({.function = &function, .instruction = index});
  }
  body.origins = std::move(origins);
  return places;
}

}  // namespace

Program::Program(std::vector<std::string> texts, Build build, Symbols& symbols,
                 const std::vector<std::string>& library_folders, Address kernel_parameters, Decoding decoding)
    : build_(build), decoding_(decoding), symbols_(symbols), kernel_parameters_(kernel_parameters) {
  std::vector<std::string> folders = library_folders;
  for (const std::string& folder : library_folders) folders.push_back(normal_path(folder));
  for (std::string& text : texts) add_unit(std::move(text), folders);
}

void Program::add_unit(std::string text, const std::vector<std::string>& folders) {
  Unit& unit = units_.emplace_back(Unit{ptx::parse_module(std::move(text)), file_count_});
  for (const auto& [number, path] : unit.module.files) {
    file_count_ = unit.first_file + number + 1;
    const std::array spellings{path, normal_path(path)};
    const bool in_library = std::ranges::any_of(folders, [&](const std::string& folder) {
      return spellings[0].starts_with(folder) || spellings[1].starts_with(folder);
    });
    files_[unit.first_file + number] = {std::filesystem::path(path).lexically_normal().string(), in_library};
  }
  for (const ptx::Function& function : unit.module.functions) {
    Declared<ptx::Function>& known = declared_functions_[function.name];
    if (known.first == nullptr || !known.first->is_defined) known = {&function, &unit};
  }
  for (const ptx::Variable& variable : unit.module.variables) {
    if (!variable.external) unit.variables[variable.name] = &variable;
    Declared<ptx::Variable>& known = declared_variables_[variable.name];
    if (known.first == nullptr || known.first->external) known = {&variable, &unit};
  }
}

Program::Declared<ptx::Variable> Program::declared_variable(const std::string& name) const {
  if (decoded_unit_ != nullptr) {
    const auto own = decoded_unit_->variables.find(name);
    if (own != decoded_unit_->variables.end()) return {own->second, decoded_unit_};
  }
  const auto found = declared_variables_.find(name);
  return found != declared_variables_.end() ? found->second : Declared<ptx::Variable>{};
}

const Kernel* Program::kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
  packed_shared_bytes_ = 0;
  const Function* entry = function(name);
  if (entry == nullptr || !entry->declaration->is_kernel) return nullptr;
  const ptx::Function& declaration = *entry->declaration;

  Kernel kernel{.root = &add_context({.program = this, .function = entry})};
  kernel.info.parameters = parameter_layout(declaration);
  const std::uint32_t bound =
      declaration.required_threads != 0 ? declaration.required_threads : declaration.max_threads;
  kernel.info.max_threads = bound != 0 ? std::min(bound, h100::max_threads_per_block) : h100::max_threads_per_block;
  lay_out_shared_memory(kernel);
  return &kernels_.emplace(name, std::move(kernel)).first->second;
}

/// A kernel has the shared variables of every function that it may reach.
void Program::lay_out_shared_memory(Kernel& kernel) {
  std::set<std::uint32_t> numbers;
  std::set<const Function*> reached{kernel.root->function};
  for (std::vector pending{kernel.root->function}; !pending.empty();) {
    const Function& caller = *pending.back();
    pending.pop_back();
    numbers.insert(caller.shared_variables.begin(), caller.shared_variables.end());
    for (const std::string& name : caller.functions_named) {
      const Function* callee = draft(name);
      if (callee != nullptr && !callee->declaration->is_kernel && reached.insert(callee).second) {
        pending.push_back(callee);
      }
    }
  }
  numbers.erase(shared_address::dynamic_variable);
  kernel.shared.resize(shared_variables_.size());
  std::uint32_t end = 0;
  for (const std::uint32_t number : numbers) {
    const std::uint32_t bytes = shared_variables_.at(number).bytes;
    const std::uint32_t misalignment = shared_variables_[number].misalignment;
    kernel.shared[number] = {end + misalignment, bytes};
    end += round_up(misalignment + bytes, shared_address::alignment);
    if (number != shared_address::reserved_variable) kernel.info.static_shared_bytes += bytes;
  }
  kernel.shared[shared_address::dynamic_variable].offset = end;
}

const Function* Program::function(const std::string& name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;
  const Function* drafted = draft(name);
  if (drafted == nullptr) return nullptr;
  Function function = *drafted;
  if (build_ == Build::optimised) remove_async_instructions(function);
  order_blocks(function);
  if (decoding_ == Decoding::as_written) {
    keep_as_written(function);
  } else {
    simplify(function, constants_);
  }
  find_joins(function);
  find_polling_reads(function);
  if (build_ == Build::optimised) estimate_machine_costs(function);
  allocate_rows(function);
  for (const Computation& step : function.prologue) step.execute(step, constants_.registers(), all_lanes);
  return &functions_.emplace(name, std::move(function)).first->second;
}

const Function* Program::draft(const std::string& name) {
  const auto declared = declared_functions_.find(name);
  if (declared == declared_functions_.end() || !declared->second.first->is_defined || nesting_ >= max_nesting)
    return nullptr;
  const auto [entry, is_new] = drafts_.try_emplace(name);
  std::optional<Function>& drafted = entry->second;
  if (is_new) {
    const ScopedValue nested(nesting_, nesting_ + 1);
    const auto [declaration, unit] = declared->second;
    const ScopedValue decoded(decoded_unit_, unit);
    const auto& described = debug_info(*unit).functions;
    const auto names = described.find(name);
    try {
      ptx::Body body = body_of(*declaration, *unit);
      std::vector<PtxPlace> places;
      if (decoding_ == Decoding::as_written) places = separate_origins(*declaration, body);
      Function function =
          decode_function(*declaration, body, names == described.end() ? nullptr : &names->second, *this);
      function.ptx_places = std::move(places);
      inline_calls(function, *this);
      drafted = std::move(function);
    } catch (...) {
      drafts_.erase(entry);
      throw;
    }
  }
  return drafted ? &*drafted : nullptr;
}

/// A debug build inlines `__forceinline__` functions without saying from where. For a library's, the user's last line
/// before it is the call.
ptx::Body Program::body_of(const ptx::Function& function, const Unit& unit) const {
  ptx::Body body = ptx::parse_body(unit.module, function);
  for (std::vector<ptx::SourceLine>& origin : body.origins) {
    for (ptx::SourceLine& line : origin) line.file += unit.first_file;
  }
  if (build_ != Build::debug) return body;
  std::optional<ptx::SourceLine> call;
  for (std::size_t index = 0; index < body.locations.size(); ++index) {
    const auto [first, origin] = body.locations[index];
    std::vector<ptx::SourceLine> lines = body.origins[origin];
    if (lines.empty()) continue;
    if (!place(lines.back()).in_library) {
      call = lines.back();
    } else if (call) {
      lines.push_back(*call);
      body.origins.push_back(std::move(lines));
      const std::size_t end =
          index + 1 < body.locations.size() ? body.locations[index + 1].first : body.instructions.size();
      for (std::size_t at = first; at < end; ++at)
        body.instructions[at].origin = static_cast<std::uint32_t>(body.origins.size() - 1);
    }
  }
  return body;
}

Context* Program::callee_context(Context& caller, std::uint32_t call_pc, const Function& callee) {
  std::vector<Context*>& known = caller.callees[caller.function->code[call_pc].target];
  const auto found = std::ranges::find(known, &callee, &Context::function);
  if (found != known.end()) return *found;

  Context context{
      .program = this, .function = &callee, .caller = &caller, .call_pc = call_pc, .depth = caller.depth + 1};
  for (std::size_t bank = 0; bank < context.frame_begin.size(); ++bank) {
    context.frame_begin[bank] = caller.frame_begin[bank] + caller.function->frame[bank];
  }
  context.local_begin = caller.local_begin + caller.function->local_bytes;
  if (context.depth > max_call_depth || context.local_begin + callee.local_bytes > local_address::max_stack_bytes ||
      callee.code.size() > std::numeric_limits<std::uint32_t>::max() - site_count_) {
    return nullptr;
  }
  return known.emplace_back(&add_context(std::move(context)));
}

Context& Program::add_context(Context context) {
  context.first_site = site_count_;
  site_count_ += static_cast<std::uint32_t>(context.function->code.size());
  context.callees.resize(context.function->calls.size());
  return contexts_.emplace_back(std::move(context));
}

Site Program::site(std::uint32_t number) const {
  const Context& context = *std::prev(std::ranges::upper_bound(contexts_, number, {}, &Context::first_site));
  return {&context, number - context.first_site};
}

SourcePlace Program::place(ptx::SourceLine line) const {
  const auto file = files_.find(line.file);
  if (file == files_.end()) return {};
  return {file->second.path, line.line, file->second.in_library};
}

Allocation* Program::variable(const std::string& name) {
  const auto [declaration, unit] = declared_variable(name);
  if (declaration == nullptr || declaration->space == ptx::Space::shared || declaration->external) return nullptr;
  const ScopedValue decoded(decoded_unit_, unit);
  const auto [allocation, is_new] = symbols_.variable(*declaration);
  if (is_new) relocate(*declaration, allocation);
  if (allocation.info.element_bytes == 0) allocation.info.element_bytes = element_bytes(name);
  return &allocation;
}

void Program::relocate(const ptx::Variable& declaration, Allocation& allocation) {
  if (nesting_ >= max_nesting) throw Unsupported("initialisers that are nested this deeply");
  const ScopedValue nested(nesting_, nesting_ + 1);
  for (const ptx::Relocation& relocation : declaration.relocations) {
    const Address address = symbol(relocation.symbol).value_or(Symbol{}).address + relocation.addend;
    const std::size_t bytes = relocation.one_byte ? 1 : sizeof address;
    const Address stored = address >> (relocation.one_byte.value_or(0) % sizeof address * CHAR_BIT);
    if (relocation.offset + bytes <= allocation.bytes)
      std::memcpy(allocation.storage + relocation.offset, &stored, bytes);
  }
}

std::optional<Symbol> Program::symbol(const std::string& name) {
  if (declared_functions_.contains(name)) return Symbol{Symbol::Kind::function, symbols_.function_address(name)};
  if (const Allocation* allocation = variable(name)) return Symbol{Symbol::Kind::memory, allocation->address};
  const ptx::Variable* const declaration = declared_variable(name).first;
  if (declaration == nullptr || declaration->space != ptx::Space::shared) return std::nullopt;
  return Symbol{Symbol::Kind::shared, shared_address_of(name, *declaration)};
}

Address Program::shared_variable(const ptx::Function& function, const ptx::Variable& variable) {
  return shared_address_of(function.name + ' ' + variable.name, variable);
}

Address Program::shared_address_of(const std::string& key, const ptx::Variable& variable) {
  if (variable.external) {
    shared_variables_[shared_address::dynamic_variable].name = variable.name;
    return shared_address::of(shared_address::dynamic_variable);
  }
  if (variable.bytes > h100::shared_bytes_per_multiprocessor ||
      shared_variables_.size() > shared_address::max_variables) {
    throw ptx::SyntaxError(0, "there is no room for the shared variable " + variable.name);
  }
  const auto [entry, is_new] = shared_numbers_.try_emplace(key, static_cast<std::uint32_t>(shared_variables_.size()));
  if (is_new) {
    // ptxas packs variables in the order of their declarations, so one has only the alignment that this gives it.
    const std::size_t packed = round_up(packed_shared_bytes_, std::max<std::size_t>(variable.alignment, 1));
    packed_shared_bytes_ = packed + variable.bytes;
    const auto misalignment = static_cast<std::uint32_t>(packed % shared_address::alignment);
    shared_variables_.push_back({variable.name, static_cast<std::uint32_t>(variable.bytes), misalignment});
  }
  return shared_address::of(entry->second) + shared_variables_[entry->second].misalignment;
}

const ptx::DebugInfo& Program::debug_info(Unit& unit) const {
  if (!unit.debug_info) unit.debug_info = build_ == Build::debug ? ptx::read_debug_info(unit.module) : ptx::DebugInfo{};
  return *unit.debug_info;
}

std::size_t Program::element_bytes(const std::string& variable) {
  for (Unit& unit : units_) {
    const auto& described = debug_info(unit).variables;
    if (const auto found = described.find(variable); found != described.end()) return found->second.element_bytes;
  }
  return 0;
}

}  // namespace spanlab::emulator
