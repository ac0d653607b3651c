spanlab_library(grading
  SOURCES conclusion.cpp dispatch.cpp doctor.cpp own_files.cpp pipeline.cpp records.cpp selection.cpp test_programs.cpp
          tracing.cpp work.cpp worker.cpp compare/compare.cpp compare/ranking.cpp mutation/mutants.cpp mutation/trial.cpp
          questions/questions.cpp questions/sheet.cpp questions/truth.cpp questions/typed.cpp
  LINK spanlab_run spanlab_scoring)
target_link_libraries(spanlab_grading PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(worker.cpp)

spanlab_test(grading LINK spanlab_grading spanlab_report
  SOURCES compare/tests/compare_test.cpp mutation/tests/mutants_test.cpp questions/tests/questions_test.cpp)
if(SPANLAB_TESTS)
  add_executable(mutant_sweep mutation/tests/mutant_sweep.cpp)
  target_link_libraries(mutant_sweep PRIVATE spanlab_grading spanlab_testing)
  spanlab_precompiled(mutant_sweep source)
  add_dependencies(mutant_sweep kit)
  add_test(NAME Mutants.OfASeededSampleAreCaughtOrHarmless COMMAND mutant_sweep --sample 12)
  set_tests_properties(Mutants.OfASeededSampleAreCaughtOrHarmless PROPERTIES LABELS slow COST 900)
endif()
