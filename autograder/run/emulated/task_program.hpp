/// @file
/// Builds a student's file into a program, and an assignment's grading/ into its cases and oracle.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <spanlab/grading.hpp>

#include "course/course.hpp"
#include "result/result.hpp"
#include "run/build/builder.hpp"

namespace spanlab::emulated {

/// One task's file. It is read once, so that saving it again does not affect a run in progress.
struct Submission {
  const course::Assignment* assignment = nullptr;
  const course::Task* task = nullptr;
  std::filesystem::path file;
  std::optional<std::string> text;  ///< nothing if there is no such file
};

/// Reads `from`/<assignment>/<task>.cuh.
Submission read_submission(const course::Selected& selected, const std::filesystem::path& from);

/// Stages a copy of the file, with one .cu that defines call_task() for these operators. They have no main().
build::Sources task_sources(const build::Builder& builder, const Submission& submission,
                            const std::vector<std::string>& operators);

/// Builds the program that runs cases. Including a file that is not the kit's or a library's is a `rule` finding.
/// Throws InputError if the course's own skeleton does not fit the kit's call of it.
build::EmulatedBuild build_for_emulator(const build::Builder& builder, const Submission& submission,
                                        const std::vector<std::string>& operators,
                                        build::DebugPtx debug = build::DebugPtx::wanted);

/// Builds the assignment's grading library if needed, loads it, and never unloads it. Throws std::runtime_error.
const grading::Grading& load_grading(const build::Builder& builder, const course::Assignment& assignment);

/// Converts a finding for the result: files lose their folders, and lines of the submission gain their text.
result::Finding placed(const observers::Finding& finding, const Submission& submission, const std::string& case_name);

}  // namespace spanlab::emulated
