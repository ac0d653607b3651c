spanlab_library(cli SOURCES arguments.cpp LINK spanlab_grading spanlab_report)
target_link_libraries(spanlab_cli PRIVATE CLI11::CLI11)
spanlab_unoptimised(arguments.cpp main.cpp class_main.cpp task_tests.cpp)

add_executable(spanlab main.cpp)
target_link_libraries(spanlab PRIVATE spanlab_cli spanlab_debug)
target_compile_definitions(spanlab PRIVATE SPANLAB_CTEST="${CMAKE_CTEST_COMMAND}")
add_dependencies(spanlab spanlab_harness spanlab_stand_in spanlab-emulator)
spanlab_ship(spanlab bin)

if(SPANLAB_CLASS)
  add_executable(spanlab-class class_main.cpp)
  target_link_libraries(spanlab-class PRIVATE spanlab_classroom spanlab_cli spanlab_oral spanlab_publish)
  spanlab_ship(spanlab-class libexec PART_OF class)
endif()

if(SPANLAB_TESTS OR SPANLAB_TASK_TESTS)
  add_executable(task_tests task_tests.cpp)
  set_target_properties(task_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/autograder/task_tests")
  target_link_libraries(task_tests PRIVATE GTest::gtest spanlab_grading spanlab_report)
  add_dependencies(task_tests kit)
endif()
if(SPANLAB_TASK_TESTS)
  # Listing them compiles each assignment's oracle, once.
  gtest_discover_tests(task_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 600 PROPERTIES LABELS task)
endif()

spanlab_test(check LABEL slow LINK spanlab_grading spanlab_report spanlab_testing
  SOURCES tests/advice_test.cpp
          tests/assignments_test.cpp tests/check_command_test.cpp tests/handout.cpp tests/tournament_test.cpp
          tests/untrusted_test.cpp)
spanlab_test(trace LABEL slow LINK spanlab_report spanlab_testing SOURCES tests/trace_test.cpp)
if(SPANLAB_TESTS)
  add_dependencies(check_test class)
  add_dependencies(trace_test kit)
  target_compile_definitions(trace_test PRIVATE SPANLAB_SOURCE="${PROJECT_SOURCE_DIR}")
endif()
