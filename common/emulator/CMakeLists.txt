# The interpreter's loops over 32 lanes are written to be vectorised, so these targets get the processor's best.
include(CheckCXXSourceRuns)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  check_cxx_source_runs([[int main() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                                              __builtin_cpu_supports("fma") ? 0 : 1; }]] SPANLAB_AVX2)
endif()
add_library(spanlab_vectorised INTERFACE)
target_compile_options(spanlab_vectorised INTERFACE
  $<$<CONFIG:Release>:-O2 -ftree-vectorize> $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-semantic-interposition
  $<$<BOOL:${SPANLAB_AVX2}>:-march=x86-64-v3>)

add_subdirectory(compute)

spanlab_library(emulator
  SOURCES
    context.cpp device.cpp grid.cpp matrix.cpp matrix_product.cpp memory.cpp program.cpp streams.cpp symbols.cpp zeroed_bytes.cpp
    decode/allocate_rows.cpp decode/control.cpp decode/decoder.cpp decode/exchange.cpp decode/flow_graph.cpp
    decode/inline_calls.cpp decode/matrix.cpp decode/memory.cpp decode/operands.cpp decode/order_blocks.cpp decode/parameters.cpp
    decode/machine_cost.cpp decode/phase_barriers.cpp decode/polling.cpp decode/simplify.cpp
    execute/access.cpp execute/atomics.cpp execute/barriers.cpp execute/builtins.cpp execute/calls.cpp
    execute/endless.cpp execute/exchanges.cpp execute/heap.cpp execute/interpreter.cpp
    execute/scheduler.cpp execute/spin.cpp
  LINK spanlab_compute)
target_link_libraries(spanlab_emulator PRIVATE spanlab_vectorised)
# Each of these inlines all that it can see, which in a joined file takes minutes.
set_source_files_properties(execute/access.cpp execute/interpreter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
