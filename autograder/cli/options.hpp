/// @file
/// Defines the options and the commands that `spanlab` and `spanlab-class` share.
#pragma once

#include "cli/command.hpp"
#include "grading/selection.hpp"
#include "grading/worker.hpp"
#include "run/build/sandbox_choice.hpp"
#include "run/slurm/slurm.hpp"

namespace spanlab::cli {

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// These commands are in a second program, so that a student's first run neither builds them nor needs their libraries.
namespace summary {
constexpr const char* pack = "Make the zip to hand in";
constexpr const char* grade = "Grade a whole class, and write the files to upload and hand back";
constexpr const char* oral = "Make oral-check sheets from graded students' own code, with a key";
constexpr const char* new_assignment = "Write a small assignment that already passes `verify`, to make your own from";
constexpr const char* verify =
    "Check a course before you hand it out: references, skeletons, variants, handouts and more";
constexpr const char* handout = "Write the students' copy of the course, or Gradescope's autograder";
constexpr const char* lectures = "Build the site: lectures, slides, handouts, manual and reference";
}  // namespace summary

inline Option ids_option(pipeline::Selection& it) {
  return {"ID", "An assignment (scan) or a task (scan/blelloch); none means all", &it.ids};
}

inline Option from_option(pipeline::Selection& it) {
  return {"--from", "Take DIR/<assignment>/<task>.cuh (default: assignments)", &it.from, "DIR"};
}

inline Option course_option(pipeline::Selection& it) {
  return {"--course", "The folder that holds assignments/ (default: the one you are in)", &it.course_folder, "DIR"};
}

inline Option gpu_option(std::string& use) {
  return {"--gpu", "Also run and time on a GPU (default: auto)", &use, "", {"auto", "on", "off"}};
}

inline Option sandbox_option(std::string& choice, const char* help) {
  return {"--sandbox", help, &choice, "", build::sandbox_choices()};
}

inline Options slurm_options(slurm::Request& it, const char* help) {
  return {{"--slurm", help, &it.wanted},
          {"--partition", "Slurm's partition", &it.resources.partition, "P"},
          {"--account", "Slurm's account", &it.resources.account, "A"},
          {"--time", "Slurm's time limit for each job", &it.resources.time, "T"},
          {"--gres", "Time in jobs that ask for this GPU, such as gpu:h100:1", &it.resources.gres, "G"},
          {"--gpu-partition", "Time in jobs on this partition", &it.gpu_partition, "P"},
          {"--sbatch", "One more option for sbatch, as in --sbatch=--mem=12G", &it.resources.options, "OPTION"}};
}

/// The kit starts it for each job of a class or a cluster. The help does not list it.
inline Command worker_command() {
  const auto words = std::make_shared<std::vector<std::string>>();
  return {pipeline::worker_command, "", {{"WORD", "", words.get()}}, [words] {
            pipeline::serve(*words);
            return ExitStatus::passed;
          }};
}

}  // namespace spanlab::cli
