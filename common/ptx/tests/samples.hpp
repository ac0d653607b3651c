/// @file
/// PTX to test with: what the installed nvcc makes of sample.cu, and damaged copies of any text.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace spanlab::ptx::samples {

/// With -lineinfo, and with -G.
std::string optimised();
std::string debug();

/// Gives `use` seeded copies of the texts, each with a few edits. False if it throws for one, which is then printed.
/// `RC_PARAMS="seed=7 max_success=100000"` in the environment searches further.
bool survives_damage(const std::vector<std::string>& texts, const std::function<void(const std::string&)>& use);

}  // namespace spanlab::ptx::samples
