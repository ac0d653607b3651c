spanlab_library(publish
  SOURCES allow_list.cpp bundle.cpp doxygen_page.cpp gradescope.cpp handout.cpp leaks.cpp markdown.cpp publish.cpp site.cpp
          site_pages.cpp
          notebook.cpp prebuilt.cpp
  LINK spanlab_grading spanlab_report spanlab_zip)
target_link_libraries(spanlab_publish PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(notebook.cpp)
target_compile_definitions(spanlab_publish PRIVATE SPANLAB_PROCESSOR_FEATURES="$<$<BOOL:${SPANLAB_AVX2}>:avx2 bmi2 fma>")

spanlab_test(handout SOURCES tests/handout_test.cpp LINK spanlab_publish)
spanlab_test(site SOURCES tests/site_test.cpp LINK spanlab_publish spanlab_testing LABEL slow)
spanlab_script_tests(Journey tests/journey_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
spanlab_script_tests(Prebuilt tests/prebuilt_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
