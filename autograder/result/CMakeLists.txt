spanlab_library(result SOURCES comparison.cpp json.cpp recording.cpp result.cpp LINK spanlab_observation spanlab_support)
target_link_libraries(spanlab_result PRIVATE nlohmann_json::nlohmann_json)
spanlab_unoptimised(json.cpp)

spanlab_test(result SOURCES tests/json_test.cpp LINK spanlab_result)
