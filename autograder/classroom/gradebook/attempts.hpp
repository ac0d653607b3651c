/// @file
/// Looks after a student's several attempts: keeps the days late of each, and warns where the wrong one may count.
#pragma once

#include "classroom/gradebook/people.hpp"

namespace spanlab::gradebook {

/// Stores the marks' days late with each submission's newest attempt, which keeps them once there is a newer one.
void remember_days_late(const Gradebook& book, store::History& history);

/// Warns of an old download, of a worksheet that does not fit its download, and of tasks that a resubmission lacks.
void warn_of_attempts(const store::History& history, const policy::Policy& policy, Gradebook& book);

}  // namespace spanlab::gradebook
