/// @file
/// Writes the driver of a plain task, which has none, from the parameters of its answer.
#pragma once

#include <string>
#include <string_view>

#include <spanlab/grading/plain/parameters.hpp>

#include "course/assignment.hpp"
#include "run/build/builder.hpp"

namespace spanlab::emulated {

/// Returns the parameters of the task's answer, or null if its assignment has a driver.cuh. It builds and loads the
/// grading, and throws as load_grading() does.
const grading::plain::Parameters* plain_parameters(const build::Builder& builder, const course::Assignment& assignment,
                                                   const course::Task& task);

/// The text before and after a task's file, and the function that SPANLAB_DEFINE_TASK is to call.
struct DriverText {
  std::string before;
  std::string after;
  std::string function;
};

DriverText plain_driver(const course::Task& task, const grading::plain::Parameters& parameters);

/// Returns how the kit calls the task: "shift::rotate(const int* in, int* out, std::size_t n)".
std::string plain_signature(const course::Task& task, const grading::plain::Parameters& parameters);

/// Returns whether a skeleton would compile and yet get other arguments than its parameters' names promise: they come
/// in another order, or it takes a floating-point number as an integer.
bool misleads(std::string_view skeleton, const course::Task& task, const grading::plain::Parameters& parameters);

}  // namespace spanlab::emulated
