spanlab_library(report SOURCES program_run.cpp status_line.cpp terminal.cpp text.cpp timings.cpp LINK spanlab_result)

spanlab_test(report SOURCES tests/terminal_test.cpp tests/timings_test.cpp LINK spanlab_report)
