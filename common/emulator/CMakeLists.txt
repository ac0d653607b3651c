# The interpreter's loops over 32 lanes are written to be vectorised, so these targets get the processor's best.
include(CheckCXXSourceRuns)
check_cxx_source_runs([[int main() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                                            __builtin_cpu_supports("fma") ? 0 : 1; }]] SPANLAB_AVX2)
add_library(spanlab_vectorised INTERFACE)
target_compile_options(spanlab_vectorised INTERFACE
  $<$<CONFIG:Release>:-O2 -ftree-vectorize> $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  -fno-strict-aliasing -ffp-contract=off -fno-math-errno $<$<BOOL:${SPANLAB_AVX2}>:-march=x86-64-v3>)

add_subdirectory(compute)
