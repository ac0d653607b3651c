# These two read what students and platforms send. They are a library of their own, which the sanitizers test.
spanlab_library(intake
  SOURCES intake/choice.cpp intake/gatherer.cpp intake/intake.cpp intake/layout.cpp intake/likeness.cpp intake/names.cpp
          intake/other_files.cpp intake/pack.cpp intake/walk.cpp
          roster/column.cpp roster/csv.cpp roster/directory.cpp roster/groups.cpp roster/headings.cpp roster/match.cpp
          roster/roster.cpp roster/times.cpp roster/upload.cpp roster/worksheet.cpp
  LINK spanlab_course spanlab_zip)
target_link_libraries(spanlab_intake PRIVATE ICU::uc ICU::i18n)
spanlab_test(intake SOURCES intake/tests/intake_test.cpp roster/tests/roster_test.cpp LINK spanlab_intake)

spanlab_library(similarity SOURCES similarity/fingerprints.cpp similarity/matches.cpp LINK spanlab_support)
if(SPANLAB_TESTS)
  add_executable(similarity_sweep EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/benchmarks/similarity.cpp")
  target_link_libraries(similarity_sweep PRIVATE spanlab_similarity)
endif()

spanlab_library(classroom
  SOURCES gradescope.cpp pack.cpp policy/marks.cpp policy/policy.cpp policy/policy_file.cpp
          store/history.cpp store/merge.cpp store/store.cpp store/update.cpp
          gradebook/attempts.cpp gradebook/changes.cpp gradebook/class_page.cpp gradebook/download.cpp gradebook/feedback.cpp
          gradebook/grade_class.cpp gradebook/gradebook.cpp gradebook/json.cpp gradebook/marking.cpp
          gradebook/outputs.cpp gradebook/people.cpp gradebook/scorer.cpp gradebook/similar.cpp gradebook/summary.cpp
  LINK spanlab_grading spanlab_intake spanlab_report spanlab_similarity nlohmann_json::nlohmann_json)
spanlab_unoptimised(gradescope.cpp gradebook/json.cpp store/history.cpp)

spanlab_library(oral SOURCES oral/oral_checks.cpp oral/pages.cpp oral/questions.cpp oral/small_call.cpp oral/stored.cpp
  LINK spanlab_classroom spanlab_mutation)
spanlab_unoptimised(oral/stored.cpp)
spanlab_test(oral LABEL slow SOURCES oral/tests/oral_test.cpp LINK spanlab_oral spanlab_testing)

spanlab_test(classroom SOURCES gradebook/tests/gradebook_test.cpp gradebook/tests/term_test.cpp policy/tests/policy_test.cpp
  similarity/tests/similarity_test.cpp LINK spanlab_classroom spanlab_testing)
spanlab_test(grade LABEL slow SOURCES gradebook/tests/grade_test.cpp LINK spanlab_testing spanlab_zip)
if(SPANLAB_TESTS)
  add_dependencies(classroom_test kit)
  add_dependencies(grade_test class)
  add_dependencies(oral_test class)
endif()
