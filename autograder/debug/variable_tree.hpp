/// @file
/// The rows of an editor's pane of variables. A row with parts has a number, by which the editor asks for them.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "debug/frame_reader.hpp"
#include "debug/value_text.hpp"

namespace spanlab::debug {

struct Row {
  std::string name;
  std::string value;
  std::string type;
  std::string expression;         ///< gives this value again; empty if none does
  std::size_t parts = 0;          ///< the number to ask for them by; 0 if it has none
  std::size_t element_count = 0;  ///< if its parts are elements, which the editor may fetch in pages
};

/// It serves one stop. The timeline of its readers must outlive it.
class VariableTree {
 public:
  explicit VariableTree(Notation notation) : notation_(std::move(notation)) {}

  /// Returns the headings of a frame, such as "Locals".
  std::vector<Row> scopes(const FrameReader& reader);
  /// Besides an expression, it takes `lanes(expression)`, and `,x` at the end. Throws ExpressionError.
  Row evaluate(const FrameReader& reader, std::string_view text);

  /// Throws InputError for a number that no row has.
  [[nodiscard]] bool has_elements(std::size_t number) const;
  /// A `count` of 0 asks for all, of which only the first thousand are given.
  std::vector<Row> parts(std::size_t number, std::size_t first, std::size_t count);

 private:
  using Finder = std::function<Value(const FrameReader&)>;
  struct Branch {
    std::size_t count = 0;
    bool has_elements = false;
    std::function<Row(std::size_t)> row_at;
  };

  std::size_t add(Branch branch);
  [[nodiscard]] const Branch& branch(std::size_t number) const;
  Row heading(std::string name, const Viewpoint& view, const std::vector<NamedValue>& values);
  Row row_of(const Viewpoint& view, const NamedValue& named, const std::string& expression, const Notation& notation);
  Row across_lanes(const FrameReader& reader, const std::string& name, const Finder& find, const Notation& notation);
  Row lanes_heading(const FrameReader& reader);

  Notation notation_;
  std::deque<Branch> branches_;
};

}  // namespace spanlab::debug
