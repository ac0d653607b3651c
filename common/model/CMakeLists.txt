spanlab_library(model SOURCES predict.cpp profile.cpp terms.cpp LINK spanlab_observation)
target_link_libraries(spanlab_model PRIVATE tomlplusplus::tomlplusplus)
spanlab_share(common/profiles)

spanlab_test(model SOURCES tests/model_test.cpp LINK spanlab_model)
if(TARGET model_test)
  target_compile_definitions(model_test PRIVATE SPANLAB_PROFILES="${PROJECT_SOURCE_DIR}/common/profiles")
endif()
