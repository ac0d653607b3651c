spanlab_library(publish
  SOURCES allow_list.cpp bundle.cpp gradescope.cpp handout.cpp leaks.cpp links.cpp notebook.cpp prebuilt.cpp publish.cpp
          site.cpp site_pages.cpp site_tools.cpp
  LINK spanlab_grading spanlab_material spanlab_report spanlab_zip)
target_link_libraries(spanlab_publish PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(notebook.cpp)
target_compile_definitions(spanlab_publish PRIVATE SPANLAB_PROCESSOR_FEATURES="$<$<BOOL:${SPANLAB_AVX2}>:avx2 bmi2 fma>")

spanlab_test(handout SOURCES tests/handout_test.cpp LINK spanlab_publish)
spanlab_test(site SOURCES tests/site_test.cpp tests/slides_test.cpp LINK spanlab_publish spanlab_testing LABEL slow ONE_PROCESS)
spanlab_script_tests(Journey tests/journey_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
spanlab_script_tests(Prebuilt tests/prebuilt_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
