spanlab_library(report
  SOURCES cases.cpp columns.cpp comparisons.cpp csv.cpp finding.cpp four_columns.cpp html.cpp line_costs.cpp
          output_files.cpp plot.cpp program_run.cpp
          terminal.cpp text.cpp timings.cpp page/contract.cpp page/page.cpp page/source.cpp page/times.cpp
  LINK spanlab_result)

spanlab_test(report SOURCES tests/page_test.cpp tests/terminal_test.cpp tests/timings_test.cpp LINK spanlab_report spanlab_testing)
