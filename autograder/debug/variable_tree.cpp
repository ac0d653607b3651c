#include "debug/variable_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::debug {
namespace {

std::vector<NamedValue> values_of(const FrameReader& reader, Variable::Role role) {
  std::vector<NamedValue> values;
  for (const Variable* variable : reader.variables(role))
    values.push_back({variable->name, reader.value_of(*variable)});
  return values;
}

/// The last warp of a block may have fewer than 32.
unsigned lanes_in_warp(const Viewpoint& view) {
  const replay::Launch& launch = view.replay->recording().launches.at(view.replay->block_of(view.step).launch);
  return std::min<std::uint64_t>(emulator::warp_size, launch.block.count() - view.replay->thread_of({view.step, 0}));
}

Value value_or_problem(const std::function<Value()>& find) {
  static const Type no_type;
  try {
    return find();
  } catch (const NoValue& lack) {
    return missing_value(no_type, lack.what());
  }
}

}  // namespace

std::size_t VariableTree::add(Branch branch) {
  branches_.push_back(std::move(branch));
  return branches_.size();
}

const VariableTree::Branch& VariableTree::branch(std::size_t number) const {
  if (number == 0 || number > branches_.size()) throw InputError("those variables belong to an earlier stop");
  return branches_[number - 1];
}

bool VariableTree::has_elements(std::size_t number) const { return branch(number).has_elements; }

std::vector<Row> VariableTree::parts(std::size_t number, std::size_t first, std::size_t count) {
  constexpr std::size_t most_rows = 1024;
  const Branch& whole = branch(number);
  const std::size_t left = whole.count - std::min(first, whole.count);
  const std::size_t wanted = count == 0 ? left : std::min(count, left);
  std::vector<Row> rows;
  rows.reserve(std::min(wanted, most_rows) + 1);
  for (std::size_t i = 0; i < std::min(wanted, most_rows); ++i) rows.push_back(whole.row_at(first + i));
  if (wanted > most_rows)
    rows.push_back({"...", fmt::format("{} more, which an expression can name", wanted - most_rows)});
  return rows;
}

Row VariableTree::row_of(const Viewpoint& view, const NamedValue& named, const std::string& expression,
                         const Notation& notation) {
  const Value& value = named.value;
  Row row{named.name, text_of(view, value, notation), value.type->name, expression};
  if (!value.problem.empty()) return row;
  const auto part = [this, view, expression, notation](const NamedValue& each, const std::string& suffix) {
    return row_of(view, each, expression.empty() ? "" : expression + suffix, notation);
  };
  const std::size_t count = element_count(view, value);
  const bool points_to_one = value.type->kind == Type::Kind::pointer && (count == 1 || named.name == "this");
  std::vector<NamedValue> members = members_of(view, points_to_one ? element_of(view, value, 0) : value);
  if (!members.empty()) {
    const std::string arrow = points_to_one ? "->" : ".";
    row.parts = add({members.size(), false, [=](std::size_t i) { return part(members[i], arrow + members[i].name); }});
  } else if (count > 0 && named.name != "this") {
    row.element_count = count;
    row.parts = add({count, true, [=](std::size_t i) {
                       const std::string index = fmt::format("[{}]", i);
                       return part({index, element_of(view, value, static_cast<std::int64_t>(i))}, index);
                     }});
  }
  return row;
}

Row VariableTree::heading(std::string name, const Viewpoint& view, const std::vector<NamedValue>& values) {
  const auto row_at = [this, view, values](std::size_t i) {
    return row_of(view, values[i], values[i].name, notation_);
  };
  return {.name = std::move(name), .parts = add({values.size(), false, row_at})};
}

Row VariableTree::across_lanes(const FrameReader& reader, const std::string& name, const Finder& find,
                               const Notation& notation) {
  const auto row_at = [this, reader, find, notation](std::size_t lane) {
    const FrameReader other = reader.in_lane(lane);
    const NamedValue named{fmt::format("[{}]", lane), value_or_problem([&] { return find(other); })};
    Row row = row_of(other.view(), named, "", notation);
    if (!other.is_active()) row.value += " (inactive)";
    return row;
  };
  const unsigned count = lanes_in_warp(reader.view());
  return {.name = name,
          .value = listed(count, [&](std::size_t lane) { return row_at(lane).value; }),
          .type = row_at(reader.view().lane).type,
          .expression = fmt::format("lanes({})", name),
          .parts = add({count, true, row_at}),
          .element_count = count};
}

Row VariableTree::lanes_heading(const FrameReader& reader) {
  std::vector<const Variable*> variables = reader.variables(Variable::Role::parameter);
  // A kernel's pointers and operators are the same in every lane.
  std::erase_if(variables, [](const Variable* variable) {
    return variable->storage.empty() ||
           variable->storage.front().location.symbol.find("_param_") != std::string::npos ||
           (variable->type->members != nullptr && variable->type->members->empty());
  });
  std::ranges::copy(reader.variables(Variable::Role::local), std::back_inserter(variables));
  const auto row_at = [this, reader, variables](std::size_t i) {
    const auto find = [variable = variables[i]](const FrameReader& lane) { return lane.value_of(*variable); };
    return across_lanes(reader, variables[i]->name, find, notation_);
  };
  return {.name = "Lanes", .parts = add({variables.size(), false, row_at})};
}

std::vector<Row> VariableTree::scopes(const FrameReader& reader) {
  using enum Variable::Role;
  const Viewpoint& view = reader.view();
  std::vector<Row> rows{heading("Locals", view, values_of(reader, local)),
                        heading("Parameters", view, values_of(reader, parameter))};
  if (!reader.variables(shared).empty()) rows.push_back(heading("Shared", view, values_of(reader, shared)));
  rows.push_back(lanes_heading(reader));
  rows.push_back(heading("Thread", view, reader.built_in_variables()));
  if (!reader.variables(global).empty()) rows.push_back(heading("Globals", view, values_of(reader, global)));
  return rows;
}

Row VariableTree::evaluate(const FrameReader& reader, std::string_view text) {
  Notation notation = notation_;
  text = trimmed(text);
  if (const std::size_t comma = text.rfind(','); comma != std::string::npos && trimmed(text.substr(comma + 1)) == "x") {
    notation.is_hexadecimal = true;
    text = trimmed(text.substr(0, comma));
  }
  const bool is_across = trimmed(before(text, "(")) == "lanes" && text.ends_with(')');
  const std::string source(is_across ? after(text.substr(0, text.size() - 1), "(") : text);
  const Expression expression = parse_expression(source);
  const Finder find = [expression](const FrameReader& lane) { return debug::evaluate(expression, lane.environment()); };
  if (is_across) return across_lanes(reader, source, find, notation);
  const bool needs_brackets = expression.kind >= Expression::Kind::unary;
  return row_of(reader.view(), {source, value_or_problem([&] { return find(reader); })},
                needs_brackets ? "(" + source + ")" : source, notation);
}

}  // namespace spanlab::debug
