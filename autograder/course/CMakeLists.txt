spanlab_library(course
  SOURCES assignment.cpp bench_table.cpp comparison_table.cpp course.cpp formula.cpp libraries.cpp manifest.cpp plan.cpp
          question_table.cpp sizes.cpp table_reader.cpp
  LINK spanlab_observation spanlab_support)
target_include_directories(spanlab_course PUBLIC "${PROJECT_SOURCE_DIR}/common/include")
target_link_libraries(spanlab_course PRIVATE tomlplusplus::tomlplusplus muparser::muparser)

# What an instructor writes beside a manifest. A student's first run does not build it.
spanlab_library(material SOURCES material/readme.cpp material/variant.cpp LINK spanlab_course)

spanlab_test(course SOURCES tests/course_test.cpp tests/plan_test.cpp tests/sizes_test.cpp LINK spanlab_course)
