/// @file
/// The user's breakpoints, and their conditions.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "debug/frame_reader.hpp"

namespace spanlab::debug {

struct Breakpoint {
  std::uint32_t line = 0;  ///< where the user put it
  std::string condition;
  int id = 0;
  std::optional<SourceLine> place;  ///< where it stops; nothing if it cannot, or if nothing has been built yet
  std::optional<Expression> test;
  std::string problem;  ///< why it cannot stop
};

struct Hit {
  unsigned lane = 0;
  std::vector<int> ids;
  std::string problem;  ///< of a condition that makes no sense here, which stops too
};

class Breakpoints {
 public:
  /// Replaces a file's breakpoints, of which only the lines and conditions are given. Returns them filled in.
  const std::vector<Breakpoint>& replace(const std::filesystem::path& file, std::vector<Breakpoint> breakpoints);
  /// Finds the places of all, and of those that come later. `symbols` must outlive this.
  void place_in(const Symbols& symbols);

  /// The keys are the paths as the editor spells them.
  [[nodiscard]] const std::map<std::filesystem::path, std::vector<Breakpoint>>& by_file() const { return by_file_; }
  [[nodiscard]] bool has_any() const { return !by_line_.empty(); }
  [[nodiscard]] bool has_any_at(SourceLine line) const { return by_line_.contains(line); }

  /// Returns the first of the lanes for which a breakpoint stops at this start of a line. `favourite` is tried first.
  [[nodiscard]] std::optional<Hit> hit(Timeline& timeline, const LineStart& start, unsigned favourite) const;
  /// Returns false if every condition rules the block out by its `blockIdx`.
  [[nodiscard]] bool may_hit(const replay::Launch& launch, std::uint64_t block) const;

 private:
  void place_all();

  const Symbols* symbols_ = nullptr;
  int last_id_ = 0;
  std::map<std::filesystem::path, std::vector<Breakpoint>> by_file_;
  std::map<SourceLine, std::vector<const Breakpoint*>> by_line_;
};

}  // namespace spanlab::debug
