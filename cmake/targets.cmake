# How every library and test of the kit is built.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${SPANLAB_WERROR}>:-Werror>)

# On Arm the kit must round, and read a char, as it does on x86-64.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_compile_options(-ffp-contract=off -fsigned-char)
endif()

# Programs too, so that they can share a precompiled header with the libraries.
add_compile_options(-fPIC)

# spanlab_precompiled(target source|tests) gives a target of the autograder the headers that all of them parse. Those in
# common/ have options of their own, which a precompiled header cannot follow.
function(spanlab_precompiled target kind)
  string(FIND "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/autograder" place)
  if(NOT place EQUAL 0)
    return()
  endif()
  set(owner precompiled_${kind})
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "\n")
    add_library(${owner} OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
    target_link_libraries(${owner} PRIVATE fmt::fmt)
    target_precompile_headers(${owner} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp")
    if(kind STREQUAL "tests")
      target_compile_options(${owner} PRIVATE -O0)
      target_link_libraries(${owner} PRIVATE GTest::gmock)
      target_precompile_headers(${owner} PRIVATE <gmock/gmock.h>)
    endif()
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()

# spanlab_unoptimised(file...) halves the compile time of files that include a large library and run only once.
function(spanlab_unoptimised)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# spanlab_unity(target) compiles the target's sources in each folder as one file, which halves the time of a build. So
# two files in one folder cannot use one name for different things, even in unnamed namespaces.
function(spanlab_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes a joined source for a header, which should not use the types of an unnamed namespace.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder "${target}/${source}" DIRECTORY)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# spanlab_library(name SOURCES ... [LINK ...]) makes spanlab_<name>, whose headers are included as "<folder>/x.hpp".
function(spanlab_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(spanlab_${name} STATIC ${arg_SOURCES})
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REGEX MATCH "^[^/]+" top "${folder}")
  target_include_directories(spanlab_${name} PUBLIC "${PROJECT_SOURCE_DIR}/${top}")
  target_link_libraries(spanlab_${name} PUBLIC fmt::fmt ${arg_LINK})
  spanlab_precompiled(spanlab_${name} source)
  spanlab_unity(spanlab_${name})
endfunction()

# spanlab_test(name SOURCES ... [LINK ...] [LABEL slow]) makes <name>_test. `spanlab test --quick` leaves out "slow".
# With ONE_PROCESS, ctest runs all its tests as one, so that they can share what is slow to set up.
function(spanlab_test name)
  if(NOT SPANLAB_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONE_PROCESS" "LABEL" "SOURCES;LINK")
  if(NOT arg_LABEL)
    set(arg_LABEL quick)
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main GTest::gmock ${arg_LINK})
  spanlab_precompiled(${name}_test tests)
  if(arg_ONE_PROCESS)
    add_test(NAME ${name}_test COMMAND ${name}_test)
    # GoogleTest lists the skipped tests last only if none has failed.
    set_tests_properties(${name}_test PROPERTIES LABELS ${arg_LABEL} SKIP_REGULAR_EXPRESSION "  SKIPPED . [^\n]*\n$")
  else()
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${arg_LABEL})
  endif()
endfunction()

# spanlab_script_tests(Suite script LABEL quick|slow [ARGUMENTS ...]) makes a test of each name that the script prints
# when it has no argument. Status 77 skips.
function(spanlab_script_tests suite script)
  if(NOT SPANLAB_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "LABEL" "ARGUMENTS")
  set(script "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
  execute_process(COMMAND bash "${script}" OUTPUT_VARIABLE names COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[a-z_]+" names "${names}")
  foreach(name IN LISTS names)
    add_test(NAME ${suite}.${name} COMMAND bash "${script}" ${name} ${arg_ARGUMENTS})
    set_tests_properties(${suite}.${name} PROPERTIES LABELS ${arg_LABEL} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()
