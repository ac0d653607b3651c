spanlab_library(wire SOURCES channel.cpp)

# What a student's program is linked with in place of cudart. A bare compiler does that, so it needs no other library.
add_library(spanlab_stand_in_per_thread OBJECT stand_in/stream_ordered.cpp)
target_compile_definitions(spanlab_stand_in_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
add_library(
  spanlab_stand_in STATIC
  channel.cpp
  stand_in/connection.cpp
  stand_in/crash.cpp
  stand_in/device.cpp
  stand_in/errors.cpp
  stand_in/kernels.cpp
  stand_in/memory.cpp
  stand_in/registry.cpp
  stand_in/stream_ordered.cpp
  stand_in/streams.cpp
  stand_in/touches.cpp
  $<TARGET_OBJECTS:spanlab_stand_in_per_thread>)
foreach(target spanlab_stand_in spanlab_stand_in_per_thread)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/common")
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # Without line tables, its frames in a backtrace are never taken for the student's.
  target_compile_options(${target} PRIVATE -g0 -fno-sanitize=all)
endforeach()
spanlab_unity(spanlab_stand_in)
# It defines functions that the other files call by the C library's declarations.
set_source_files_properties(stand_in/touches.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
spanlab_ship(spanlab_stand_in lib)
spanlab_share(common/runtime/toolkit)

spanlab_library(
  server
  SOURCES server/allocations.cpp server/block_sampler.cpp server/context.cpp server/host_races.cpp server/kernels.cpp server/launch_rules.cpp
          server/server.cpp server/shared_pages.cpp server/streams.cpp server/tracer.cpp server/transfers.cpp
  LINK spanlab_observers spanlab_wire)
target_include_directories(spanlab_server SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

add_executable(spanlab-emulator server/main.cpp)
if(SPANLAB_AVX2)
  target_sources(spanlab-emulator PRIVATE server/processor_check.cpp)
endif()
target_link_libraries(spanlab-emulator PRIVATE spanlab_server)
spanlab_ship(spanlab-emulator libexec)

spanlab_test(wire SOURCES tests/wire_test.cpp LINK spanlab_wire)
