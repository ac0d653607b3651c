/// @file
/// Lists the files that may be published. Whatever is not named here stays with the instructor.
#pragma once

#include <filesystem>
#include <string>

#include "course/course.hpp"
#include "publish/bundle.hpp"
#include "run/build/kit.hpp"

namespace spanlab::publish {

/// Says where the files come from. The kit and the course are each laid out like a checkout.
struct Origin {
  std::filesystem::path kit;  ///< the kit's sources, which an installation holds too
  std::filesystem::path course;
  std::filesystem::path solutions;  ///< the course's, or else the kit's. They are read only to find copies of them

  Origin(const build::Kit& installed, const course::Course& taught);

  /// Returns the course's file if it has one, and else the kit's.
  [[nodiscard]] std::filesystem::path find(const std::string& path) const;
  /// Reads publish/templates/`name`.in.
  [[nodiscard]] std::string template_text(const std::string& name) const;
};

/// Adds the launcher, and the sources of both programs without their tests.
void add_grader(Bundle& bundle, const Origin& origin);

/// Adds a folder that the kit reads when it runs, without its tests.
void add_public_folder(Bundle& bundle, const std::string& prefix, const std::filesystem::path& folder);

void add_lectures(Bundle& bundle, const Origin& origin);

enum class Readers : std::uint8_t { students, everyone };
void add_manual(Bundle& bundle, const Origin& origin, Readers readers);

/// Adds its handout, pictures, manifest, grading and recorded times, but no file that a student fills in. The handout's
/// tables are made anew, for the enabled tasks. It warns of a generated part that it cannot vouch for.
void add_assignment(Bundle& bundle, const Origin& origin, course::Assignment assignment, bool with_questions = true);

}  // namespace spanlab::publish
