/// @file
/// Asks what a student's code does on an input that is small enough to follow by hand.
#pragma once

#include "classroom/oral/draw.hpp"
#include "classroom/oral/sheet.hpp"
#include "run/emulated/task_program.hpp"

namespace spanlab::oral {

struct SmallCall {
  std::string description;
  std::vector<Question> questions;  ///< the kinds take turns, so the first few are all different
};

/// Compiles the file once. There are no questions if it does not compile, or does not run to its end.
SmallCall ask_about_a_small_call(const build::Builder& builder, const emulated::Submission& submission, Draw& draw);

}  // namespace spanlab::oral
