# An installation holds the kit's sources too, since `handout` gives them to students and `lectures` makes its site of
# them. The allow-list in autograder/publish picks from these.
set(sources share/spanlab/source)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${sources}")
foreach(entry .clang-format .clangd .devcontainer .gitattributes .gitignore .vscode CMakeLists.txt CMakePresets.json
              LICENSE README.md autograder cmake common docs lectures scripts spanlab)
  set(source "${PROJECT_SOURCE_DIR}/${entry}")
  file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/${sources}/${entry}" SYMBOLIC)
  if(IS_DIRECTORY "${source}")
    install(DIRECTORY "${source}" DESTINATION ${sources} USE_SOURCE_PERMISSIONS
            PATTERN tests EXCLUDE PATTERN testing EXCLUDE PATTERN conformance EXCLUDE)
  elseif(EXISTS "${source}")
    install(FILES "${source}" DESTINATION ${sources})
  endif()
endforeach()

# `cpack` in the build folder makes an archive of an installation, which works wherever it is unpacked.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "spanlab-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
