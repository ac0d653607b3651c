cmake_minimum_required(VERSION 3.22)
project(spanlab VERSION 0.1.0 LANGUAGES CXX)

option(SPANLAB_TESTS "Build the kit's own tests" ON)
option(SPANLAB_TASK_TESTS "Give ctest the cases of the assignments, to run on your own task files" OFF)
option(SPANLAB_WERROR "Treat warnings as errors" OFF)

if(NOT EXISTS "${PROJECT_SOURCE_DIR}/scripts/tests") # a students' copy has none
  set(SPANLAB_TESTS OFF)
endif()

include(cmake/targets.cmake)
include(cmake/layout.cmake)
include(cmake/toml.cmake)

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12) # where <fmt/core.h> declares fmt::format only on request
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(CUDAToolkit 12 REQUIRED)
# Editors find the toolkit's headers here, wherever it is installed: see .clangd.
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
file(CREATE_LINK "${cuda_headers}" "${PROJECT_BINARY_DIR}/cuda-include" SYMBOLIC)
find_package(LibArchive) # without it there is no spanlab-class
if(SPANLAB_TESTS OR SPANLAB_TASK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

add_subdirectory(common)
add_subdirectory(autograder)
if(SPANLAB_TESTS)
  add_subdirectory(scripts)
  add_subdirectory(lectures)
endif()

include(cmake/package.cmake)
