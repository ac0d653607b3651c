// Every test kernel takes the same two arrays: `data` is zeroed, and `scratch` is not.
#pragma once

// NOLINTNEXTLINE(readability-non-const-parameter): one signature serves them all
#define KERNEL(name) extern "C" __global__ void name([[maybe_unused]] int* data, [[maybe_unused]] int* scratch)
