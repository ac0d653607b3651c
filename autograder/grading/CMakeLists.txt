spanlab_library(grading
  SOURCES conclusion.cpp dispatch.cpp doctor.cpp own_files.cpp pipeline.cpp records.cpp selection.cpp test_programs.cpp
          work.cpp worker.cpp compare/compare.cpp compare/ranking.cpp
          questions/questions.cpp questions/sheet.cpp questions/truth.cpp questions/typed.cpp
  LINK spanlab_run spanlab_scoring)
target_link_libraries(spanlab_grading PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(worker.cpp)

spanlab_test(grading SOURCES compare/tests/compare_test.cpp questions/tests/questions_test.cpp LINK spanlab_grading spanlab_report)
