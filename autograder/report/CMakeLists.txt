spanlab_library(report
  SOURCES cases.cpp columns.cpp comparisons.cpp csv.cpp finding.cpp four_columns.cpp html.cpp line_costs.cpp
          output_files.cpp plot.cpp program_run.cpp roofline.cpp
          terminal.cpp text.cpp timings.cpp page/contract.cpp page/page.cpp page/source.cpp page/times.cpp
          page/roofline_section.cpp trace/trace_page.cpp
  LINK spanlab_result)

# The trace page's stylesheet and scripts are compiled in, so that a report needs no file beside the program.
set(trace_scripts trace/model.js trace/elements.js trace/arrays.js trace/requests.js trace/history.js
  trace/controls.js trace/memory.js trace/viewer.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS trace/trace.css ${trace_scripts})
file(READ trace/trace.css trace_style)
foreach(file IN LISTS trace_scripts)
  file(READ ${file} text)
  string(APPEND trace_script "${text}\n")
endforeach()
configure_file(trace/trace_files.cpp.in trace_files.cpp @ONLY)
target_sources(spanlab_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/trace_files.cpp")

spanlab_test(report SOURCES tests/page_test.cpp tests/roofline_test.cpp tests/terminal_test.cpp tests/timings_test.cpp
  LINK spanlab_report spanlab_testing)
