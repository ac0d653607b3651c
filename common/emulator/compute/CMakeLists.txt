spanlab_library(compute
  SOURCES bit_field.cpp comparison.cpp computation.cpp conversion.cpp decoder.cpp floating_point.cpp handlers.cpp
          integer.cpp logic.cpp move.cpp reals.cpp special_integer.cpp
  LINK spanlab_ptx)
target_link_libraries(spanlab_compute PRIVATE spanlab_vectorised)
set_source_files_properties(reals.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # or every handler would inline it
# A GPU has no floating-point traps, and the chance of one would keep branches in the loops over lanes.
target_compile_options(spanlab_compute PRIVATE -fno-trapping-math)

spanlab_test(compute SOURCES tests/contract_test.cpp LINK spanlab_compute)
