/// @file
/// The operands of a form's cases: combinations of edge values, then seeded random ones.
#pragma once

#include <cstdint>
#include <vector>

#include "conformance/form.hpp"
#include "conformance/kernel.hpp"

namespace spanlab::conformance {

/// One element for each case. The same on every machine, so a recording need not hold them.
std::vector<Sources> operands_of(const Form& form);

/// Changes when the form's code or operands do, which makes its recording stale. Layout does not count.
std::uint64_t fingerprint(const Form& form);

}  // namespace spanlab::conformance
