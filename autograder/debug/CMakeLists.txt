spanlab_library(debug LINK spanlab_grading spanlab_ptx spanlab_replay spanlab_report
  SOURCES breakpoints.cpp cursor.cpp expression.cpp expression_parser.cpp finding_stops.cpp frame_reader.cpp symbols.cpp
          target.cpp timeline.cpp types.cpp value.cpp value_text.cpp variable_tree.cpp window.cpp
          protocol/connection.cpp protocol/inspection.cpp protocol/server.cpp protocol/session.cpp)
target_link_libraries(spanlab_debug PRIVATE nlohmann_json::nlohmann_json)

spanlab_test(debug SOURCES tests/expression_test.cpp LINK spanlab_debug)
spanlab_script_tests(Debugger tests/debugger_test.sh LABEL slow ARGUMENTS "${PROJECT_BINARY_DIR}")
