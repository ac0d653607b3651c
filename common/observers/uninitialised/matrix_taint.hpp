/// @file
/// Undefined values in a product of the tensor cores.
#pragma once

#include "observers/uninitialised/shadow.hpp"

namespace spanlab::observers {

/// An element of the result is undefined if its row of a, its column of b or its addend is. So padding that nothing
/// wrote spoils only rows and columns that are padding too. Call it before the product is worked out.
void follow_matrix_product(ShadowRegisters& registers, const emulator::Context& context, const emulator::Call& call);

}  // namespace spanlab::observers
