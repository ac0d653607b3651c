# The build tree mirrors an install, so the program finds its files relative to itself in both:
#   bin/spanlab          the program
#   libexec/spanlab/     programs that only the kit starts
#   lib/spanlab/         libraries that a student's code is linked with
#   share/spanlab/       include/, profiles/, assignments/, solutions/, source/

# `kit` is all that `spanlab check` and `spanlab run` need, and all that a student's first run builds.
add_custom_target(kit)
# `sandbox` adds what `check --sandbox` needs, and `class` pack, grade, oral, handout and lectures.
add_custom_target(sandbox)
add_custom_target(class)
add_dependencies(sandbox kit)
add_dependencies(class sandbox)

# spanlab_ship(target bin|libexec|lib [PART_OF sandbox|class]) builds a target into that folder, installs it there and
# makes it part of `kit`, or of the target named.
function(spanlab_ship target place)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" PART_OF "")
  if(NOT arg_PART_OF)
    set(arg_PART_OF kit)
  endif()
  set(folder "${place}/spanlab")
  if(place STREQUAL "bin")
    set(folder bin)
  endif()
  foreach(kind RUNTIME LIBRARY ARCHIVE)
    set_target_properties(${target} PROPERTIES ${kind}_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  endforeach()
  # A program looks for its libraries where it was linked, and in lib/spanlab, where `handout --prebuilt` puts them.
  # The older kind of search path also holds for the libraries that those libraries load.
  file(RELATIVE_PATH libraries "/${folder}" /lib/spanlab)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${libraries}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${target} DESTINATION "${folder}")
  add_dependencies(${arg_PART_OF} ${target})
endfunction()

# spanlab_share(folder) puts a source folder under share/spanlab, by the name that includes give it: as a link in the
# build tree, and as a copy in an install.
function(spanlab_share folder)
  string(REGEX REPLACE "^(common|autograder/run)/" "" name "${folder}")
  set(source "${PROJECT_SOURCE_DIR}/${folder}")
  get_filename_component(parent "share/spanlab/${name}" DIRECTORY)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${parent}")
  file(CREATE_LINK "${source}" "${PROJECT_BINARY_DIR}/share/spanlab/${name}" SYMBOLIC)
  if(EXISTS "${source}") # a students' copy has no solutions
    install(DIRECTORY "${source}" DESTINATION "${parent}" PATTERN tests EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
  endif()
endfunction()

spanlab_share(common/include)
spanlab_share(assignments)
spanlab_share(solutions)
