find_package(nlohmann_json 3.9 REQUIRED)
spanlab_test(lectures LABEL slow
  SOURCES
    tests/drawing.cpp
    tests/exam_test.cpp
    tests/lectures_test.cpp
    tests/parts.cpp
    tests/project_test.cpp
    tests/tables.cpp
  LINK spanlab_report spanlab_testing nlohmann_json::nlohmann_json)
target_compile_definitions(lectures_test PRIVATE SPANLAB_CHECKOUT="${PROJECT_SOURCE_DIR}")
target_include_directories(lectures_test PRIVATE tests)
add_dependencies(lectures_test kit class)

# The one command that makes the notes' figures, tables, listings and sample output anew.
add_custom_target(refresh-lectures
  COMMAND ${CMAKE_COMMAND} -E env SPANLAB_REFRESH=1 $<TARGET_FILE:lectures_test> --gtest_filter=*Fresh*
  USES_TERMINAL VERBATIM)
