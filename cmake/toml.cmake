# Ubuntu 22.04, and so Colab, has no package of toml++. It is only headers, so there CMake downloads its release.
find_package(tomlplusplus QUIET)
if(NOT tomlplusplus_FOUND)
  include(FetchContent)
  FetchContent_Declare(tomlplusplus
    URL https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.3.0.tar.gz
    URL_HASH SHA256=fc1a5eb410f3c67e90e5ad1264a1386d020067cfb01b633cc8c0441789aa6cf2
    SOURCE_SUBDIR include) # which has no CMakeLists.txt, so nothing of its build is run
  FetchContent_MakeAvailable(tomlplusplus)
  add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)
  target_include_directories(tomlplusplus::tomlplusplus INTERFACE "${tomlplusplus_SOURCE_DIR}/include")
endif()
