// The emulator is compiled for AVX2. This file is not, and runs before any code that is.
#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor(101), gnu::target("arch=x86-64")]] void check_processor() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) return;
  std::fputs(
      "The emulator was built for a processor with AVX2, FMA and BMI2, and this one lacks them.\n"
      "Build the kit again on this machine, in a new folder.\n",
      stderr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace
