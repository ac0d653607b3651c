/// @file
/// Brings a download into a class: decides what is graded, and whose attempts count.
#pragma once

#include "classroom/gradebook/grade_class.hpp"
#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Returns the request's IDs. If it has none, returns the last run's for an update, and else those handed in.
std::vector<std::string> ids_to_grade(const course::Course& course, const Request& request,
                                      const store::History& history, Gradebook& book);

/// Reads the download into the store, and adds it to the history and the class. The request must have its seed.
void add_download(const Request& request, const store::Store& store, store::History& history, Class& setup,
                  Gradebook& book, pipeline::Log& log);

}  // namespace spanlab::gradebook
