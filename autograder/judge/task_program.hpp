/// @file
/// From a student's file to the sources of a program, and from an assignment's grading/ to its cases and oracle.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "build/builder.hpp"
#include "course/course.hpp"
#include "result/result.hpp"

namespace spanlab::judge {

/// One task's file, read once, so that saving it again changes nothing under way.
struct Submission {
  const course::Assignment* assignment = nullptr;
  const course::Task* task = nullptr;
  std::filesystem::path file;
  std::optional<std::string> text;  ///< nothing if there is no such file
};

/// Reads `from`/<assignment>/<task>.cuh.
Submission read_submission(const course::Selected& selected, const std::filesystem::path& from);

/// A copy of the file, and beside it the one .cu that defines call_task() for these operators. It has no main().
build::Sources task_sources(const build::Builder& builder, const Submission& submission,
                            const std::vector<std::string>& operators);

/// "Counted<ops::AddFloat>, ..." or "NoOperator", as SPANLAB_DEFINE_TASK takes them.
std::string operator_types(const std::vector<std::string>& operators);

/// The program that serves cases on the emulator. Including a file that is not the kit's or a library's is a `rule`
/// finding.
build::EmulatedBuild build_for_emulator(const build::Builder& builder, const Submission& submission,
                                        const std::vector<std::string>& operators,
                                        build::DebugPtx debug = build::DebugPtx::wanted);

/// Builds the assignment's grading library if need be, and loads it for good. Throws std::runtime_error.
const grading::Grading& load_grading(const build::Builder& builder, const course::Assignment& assignment);

/// A finding for the result: files lose their folders, and lines of the submission gain their text.
result::Finding placed(const observers::Finding& finding, const Submission& submission, const std::string& case_name);

}  // namespace spanlab::judge
