spanlab_library(grading
  SOURCES conclusion.cpp dispatch.cpp doctor.cpp own_files.cpp pipeline.cpp records.cpp selection.cpp test_programs.cpp
          tracing.cpp watch.cpp work.cpp worker.cpp
          compare/compare.cpp compare/ranking.cpp
          questions/questions.cpp questions/sheet.cpp questions/truth.cpp questions/typed.cpp
  LINK spanlab_run spanlab_scoring)
target_link_libraries(spanlab_grading PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(worker.cpp)

# A student's first run does not build it.
spanlab_library(mutation SOURCES mutation/mutants.cpp mutation/trial.cpp LINK spanlab_grading)

spanlab_test(grading LINK spanlab_mutation spanlab_report
  SOURCES compare/tests/compare_test.cpp mutation/tests/mutants_test.cpp questions/tests/questions_test.cpp)
