spanlab_library(support
  SOURCES csv_line.cpp encoding.cpp errors.cpp files.cpp format.cpp hash.cpp parallel.cpp status_line.cpp suggest.cpp text.cpp
          process/child.cpp process/descriptor.cpp process/sandbox.cpp process/sandboxed_child.cpp process/spawn.cpp
          process/usage.cpp
  LINK Iconv::Iconv Threads::Threads)
target_include_directories(spanlab_support SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
if(SPANLAB_CLASS)
  spanlab_library(zip SOURCES zip/zip_writer.cpp LINK spanlab_support LibArchive::LibArchive)
endif()

# A student's kit works without the sandbox's helper, and so without libseccomp.
find_path(SECCOMP_INCLUDE_DIR seccomp.h PATH_SUFFIXES libseccomp)
find_library(SECCOMP_LIBRARY seccomp)
if(SECCOMP_INCLUDE_DIR AND SECCOMP_LIBRARY)
  add_executable(spanlab-confine process/confine/landlock.cpp process/confine/main.cpp process/confine/system_calls.cpp)
  target_include_directories(spanlab-confine PRIVATE ..)
  target_include_directories(spanlab-confine SYSTEM PRIVATE "${SECCOMP_INCLUDE_DIR}")
  target_link_libraries(spanlab-confine PRIVATE "${SECCOMP_LIBRARY}")
  spanlab_ship(spanlab-confine libexec PART_OF sandbox)
endif()

spanlab_test(support SOURCES process/tests/child_test.cpp tests/support_test.cpp LINK spanlab_support)
