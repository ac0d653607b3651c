spanlab_test(observers LINK spanlab_observers
  SOURCES cooperation_test.cpp counts_test.cpp lab.cpp usefulness_test.cpp verdicts_test.cpp)
spanlab_test(replay LINK spanlab_observers spanlab_replay SOURCES lab.cpp replay_test.cpp)

# The kernels are faulty on purpose, so nvcc's warnings about them are off.
set(kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels")
foreach(name cooperation counts faults overlaps races replay usefulness)
  set(compile "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${CMAKE_CXX_COMPILER}" -std=c++20 -arch=sm_90 -w -ptx "${kernels}/${name}.cu")
  add_custom_command(OUTPUT ${name}.ptx ${name}.debug.ptx
    COMMAND ${compile} -lineinfo -o ${name}.ptx
    COMMAND ${compile} -G -o ${name}.debug.ptx
    DEPENDS "${kernels}/${name}.cu" "${kernels}/kernel.cuh" "${kernels}/library.cuh" VERBATIM)
  if(name STREQUAL "replay")
    target_sources(replay_test PRIVATE ${name}.ptx ${name}.debug.ptx)
  else()
    target_sources(observers_test PRIVATE ${name}.ptx ${name}.debug.ptx)
  endif()
endforeach()

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
set_source_files_properties(lab.cpp PROPERTIES COMPILE_DEFINITIONS
  "SPANLAB_KERNELS=\"${kernels}\";SPANLAB_PTX=\"${CMAKE_CURRENT_BINARY_DIR}\";SPANLAB_TOOLKIT=\"${toolkit_headers}\"")
