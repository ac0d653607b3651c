spanlab_library(publish
  SOURCES allow_list.cpp bundle.cpp gradescope.cpp handout.cpp leaks.cpp links.cpp publish.cpp site.cpp site_pages.cpp
          site_tools.cpp
  LINK spanlab_grading spanlab_report spanlab_zip)

spanlab_test(handout SOURCES tests/handout_test.cpp LINK spanlab_publish)
spanlab_test(site SOURCES tests/site_test.cpp tests/slides_test.cpp LINK spanlab_publish spanlab_testing LABEL slow ONE_PROCESS)
spanlab_script_tests(Journey tests/journey_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
