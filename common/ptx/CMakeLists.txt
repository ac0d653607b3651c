spanlab_library(ptx SOURCES body.cpp constant.cpp declaration.cpp lexer.cpp module.cpp names.cpp operand.cpp origins.cpp
                            scopes.cpp types.cpp debug_info.cpp dwarf.cpp source_types.cpp)
# A library's PTX runs to tens of megabytes.
target_compile_options(spanlab_ptx PRIVATE $<$<CONFIG:Release>:-O2>)

if(SPANLAB_TESTS)
  # The tests read what the installed compiler really writes.
  set(sample "${CMAKE_CURRENT_SOURCE_DIR}/tests/sample.cu")
  set(compile "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${CMAKE_CXX_COMPILER}" -arch=sm_90 -ptx "${sample}")
  add_custom_command(OUTPUT optimised.ptx debug.ptx DEPENDS "${sample}" VERBATIM
    COMMAND ${compile} -lineinfo -o optimised.ptx
    COMMAND ${compile} -G -o debug.ptx)

  find_package(rapidcheck REQUIRED)
  spanlab_library(ptx_samples SOURCES tests/samples.cpp optimised.ptx debug.ptx LINK rapidcheck)
  target_compile_definitions(spanlab_ptx_samples PRIVATE SPANLAB_SAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_options(spanlab_ptx_samples PRIVATE -O0)

  spanlab_test(ptx SOURCES tests/debug_info_test.cpp tests/parser_test.cpp LINK spanlab_ptx spanlab_ptx_samples)
endif()
