/// @file
/// Takes the task's place in the kit's own process, which times only the peers and the floor.
#include <spanlab/call.hpp>

bool spanlab::call_task(const Call&) { return false; }
