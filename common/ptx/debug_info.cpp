#include "ptx/debug_info.hpp"

#include <algorithm>

#include "ptx/dwarf.hpp"

namespace spanlab::ptx {
namespace {

using dwarf::Entry;
using dwarf::longest_walk;
using dwarf::Tag;

constexpr std::size_t pointer_bytes = 8;
constexpr std::size_t largest_size = std::size_t{1} << 40;

bool is_pointer(Tag tag) {
  return tag == Tag::pointer_type || tag == Tag::reference_type || tag == Tag::rvalue_reference_type;
}

/// 0, which means unknown, where the product is absurd.
std::size_t product(std::size_t a, std::size_t b) { return b != 0 && a <= largest_size / b ? a * b : 0; }

/// Answers questions that follow references between entries. A size that is not certain is 0.
class Tree {
 public:
  explicit Tree(const std::vector<Entry>& entries) : entries_(entries) {}

  template <class T>
  [[nodiscard]] T inherited(const Entry& entry, T Entry::* attribute) const {
    return dwarf::inherited(entries_, entry, attribute);
  }

  [[nodiscard]] SourceVariable describe(const Entry& variable) const {
    SourceVariable described{.name = inherited(variable, &Entry::name)};
    const Entry* type = unqualified(inherited(variable, &Entry::type));
    if (type == nullptr) return described;
    const Layout layout = layout_of(type);
    described.bytes = product(layout.elements, layout.element_bytes);
    if (type->tag == Tag::array_type) described.element_bytes = layout.element_bytes;
    if (is_pointer(type->tag)) described.element_bytes = layout_of(unqualified(type->type)).element_bytes;
    return described;
  }

 private:
  struct Layout {
    std::size_t elements = 1;
    std::size_t element_bytes = 0;
  };

  [[nodiscard]] const Entry* unqualified(std::uint32_t offset) const {
    for (unsigned step = 0; step < longest_walk; ++step) {
      const Entry* type = dwarf::entry_at(entries_, offset);
      if (type == nullptr || (type->tag != Tag::type_alias && type->tag != Tag::const_type &&
                              type->tag != Tag::volatile_type && type->tag != Tag::restrict_type)) {
        return type;
      }
      offset = type->type;
    }
    return nullptr;
  }

  [[nodiscard]] std::size_t elements_in(const Entry& array) const {
    std::size_t elements = 1;
    const Entry* const end = entries_.data() + entries_.size();
    const Entry* child = &array + 1;
    for (; child != end && child->depth > array.depth; ++child) {
      if (child->tag != Tag::subrange_type || child - &array > longest_walk) return 0;
      elements = product(elements, child->size);
    }
    return child == &array + 1 ? 0 : elements;
  }

  [[nodiscard]] Layout layout_of(const Entry* type) const {
    Layout layout;
    for (unsigned step = 0; type != nullptr && step < longest_walk; ++step, type = unqualified(type->type)) {
      if (type->tag != Tag::array_type) {
        layout.element_bytes = is_pointer(type->tag) ? pointer_bytes : product(type->size, 1);
        break;
      }
      layout.elements = product(layout.elements, elements_in(*type));
    }
    return layout;
  }

  const std::vector<Entry>& entries_;
};

/// Sorts by offset. Variables that share bytes unequally cannot say whose bound applies, so all of those go.
void keep_certain(std::vector<SourceVariable>& locals) {
  const auto extent = [](const SourceVariable& local) { return std::pair(local.offset, local.bytes); };
  std::ranges::stable_sort(locals, {}, extent);
  locals.erase(std::ranges::unique(locals, {}, extent).begin(), locals.end());
  std::vector<SourceVariable> certain;
  std::size_t covered = 0;
  for (std::size_t i = 0; i < locals.size(); ++i) {
    const std::size_t end = locals[i].offset + locals[i].bytes;
    const bool overlaps = locals[i].offset < covered || (i + 1 < locals.size() && locals[i + 1].offset < end);
    covered = std::max(covered, end);
    if (!overlaps && locals[i].bytes != 0) certain.push_back(std::move(locals[i]));
  }
  locals = std::move(certain);
}

/// Sorts entries into a DebugInfo, in the order of the section.
class Collector {
 public:
  Collector(const Tree& tree, DebugInfo& info) : tree_(tree), info_(info) {}

  void visit(const Entry& entry) {
    while (!open_.empty() && open_.back().depth >= entry.depth) open_.pop_back();
    if (entry.tag == Tag::subprogram) open_function(entry);
    if (entry.tag == Tag::variable || entry.tag == Tag::formal_parameter) add_variable(entry);
  }

 private:
  struct OpenFunction {
    std::uint32_t depth;
    FunctionInfo* info;  ///< null for a declaration or an abstract instance
  };

  void open_function(const Entry& entry) {
    std::string name = tree_.inherited(entry, &Entry::linkage_name);
    if (name.empty()) name = tree_.inherited(entry, &Entry::name);
    open_.push_back({entry.depth, entry.has_code ? &(info_.functions[name] = {}) : nullptr});
  }

  void add_variable(const Entry& entry) {
    FunctionInfo* function = open_.empty() ? nullptr : open_.back().info;
    if (function != nullptr && entry.tag == Tag::formal_parameter && entry.depth == open_.back().depth + 1) {
      function->parameters.push_back(tree_.describe(entry));
    }
    if (entry.location.symbol.starts_with("__local_depot")) {
      if (function == nullptr || entry.location.offset > largest_size) return;
      function->locals.push_back(tree_.describe(entry));
      function->locals.back().offset = entry.location.offset;
    } else if (entry.tag == Tag::variable && !entry.location.symbol.empty() && entry.location.offset == 0) {
      info_.variables.emplace(entry.location.symbol, tree_.describe(entry));
    }
  }

  const Tree& tree_;
  DebugInfo& info_;
  std::vector<OpenFunction> open_;
};

}  // namespace

DebugInfo read_debug_info(const Module& module) {
  DebugInfo info;
  const std::optional<std::vector<Entry>> entries = dwarf::read_entries(module);
  if (!entries) return info;
  const Tree tree(*entries);
  Collector collector(tree, info);
  for (const Entry& entry : *entries) collector.visit(entry);
  for (auto& [name, function] : info.functions) keep_certain(function.locals);
  return info;
}

}  // namespace spanlab::ptx
