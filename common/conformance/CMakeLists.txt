spanlab_library(conformance
  SOURCES arithmetic_forms.cpp cooperation_forms.cpp form.cpp kernel.cpp matrix_forms.cpp memory_forms.cpp operands.cpp
          recording.cpp thread_forms.cpp
  LINK spanlab_ptx)

add_executable(record_conformance gpu_runner.cpp record.cpp)
target_include_directories(record_conformance SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(record_conformance PRIVATE spanlab_conformance ${CMAKE_DL_LIBS})

# `cmake --build BUILD --target record` replaces the recordings with those of the GPU at hand.
add_custom_target(record COMMAND record_conformance "${CMAKE_CURRENT_SOURCE_DIR}/recordings" USES_TERMINAL)

spanlab_test(conformance
  SOURCES tests/agreement_test.cpp tests/damage_test.cpp
  LINK spanlab_conformance spanlab_observers spanlab_ptx_samples)
target_compile_definitions(conformance_test PRIVATE SPANLAB_RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")
