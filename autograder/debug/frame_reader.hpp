/// @file
/// The variables of one thread in one frame of its call stack.
#pragma once

#include <string>
#include <vector>

#include "debug/expression.hpp"
#include "debug/timeline.hpp"

namespace spanlab::debug {

/// Returns `blockIdx`, `blockDim` and `gridDim`.
std::vector<NamedValue> block_variables(const replay::Launch& launch, std::uint64_t block);

class FrameReader {
 public:
  /// It reads the last of the first `depth` frames of the stack at a step.
  FrameReader(Timeline& timeline, Index step, unsigned lane, std::uint32_t depth);

  [[nodiscard]] const Viewpoint& view() const { return view_; }
  /// Returns the same frame for another lane of the warp, which may be elsewhere in the code.
  [[nodiscard]] FrameReader in_lane(unsigned lane) const;
  [[nodiscard]] bool is_active() const;

  /// Returns those that are in scope and have been declared, in the order of the source. Shared variables are also
  /// those of the callers.
  [[nodiscard]] std::vector<const Variable*> variables(Variable::Role role) const;
  [[nodiscard]] Value value_of(const Variable& variable) const;
  /// Returns `threadIdx` and its kin.
  [[nodiscard]] std::vector<NamedValue> built_in_variables() const;
  /// The reader must outlive the result.
  [[nodiscard]] Environment environment() const;

 private:
  [[nodiscard]] const CallFrame& frame() const { return frames_.back(); }
  [[nodiscard]] const replay::Block& block() const { return view_.replay->block_of(view_.step); }
  [[nodiscard]] const replay::Launch& launch() const { return timeline_->recording().launches.at(block().launch); }
  [[nodiscard]] Value find(const std::string& name) const;
  [[nodiscard]] Value stored_value(const Variable& variable) const;
  [[nodiscard]] Value at_symbol(const Variable& variable, const ptx::dwarf::Location& location) const;
  [[nodiscard]] const replay::Memory* memory_of(const Variable& variable) const;

  Timeline* timeline_;
  Viewpoint view_;
  std::span<const CallFrame> frames_;
};

}  // namespace spanlab::debug
