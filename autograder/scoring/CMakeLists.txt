spanlab_library(scoring SOURCES score.cpp LINK spanlab_course spanlab_result)

spanlab_test(scoring SOURCES tests/score_test.cpp LINK spanlab_scoring)
