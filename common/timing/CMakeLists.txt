# Only what needs no GPU is built here. The timer and the floor are compiled on demand, for the card at hand.
spanlab_library(timing SOURCES gpu_search.cpp statistics.cpp LINK ${CMAKE_DL_LIBS})
target_include_directories(spanlab_timing SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
spanlab_share(common/timing)

if(SPANLAB_TESTS)
  add_library(mock_driver MODULE tests/mock_driver.cpp)
  target_include_directories(mock_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY mock)

  spanlab_test(timing SOURCES tests/gpu_search_test.cpp tests/statistics_test.cpp LINK spanlab_timing)
  target_compile_definitions(timing_test PRIVATE SPANLAB_MOCK_DRIVER="$<TARGET_FILE:mock_driver>")
  add_dependencies(timing_test mock_driver)
endif()
