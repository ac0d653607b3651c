spanlab_library(ptx SOURCES body.cpp constant.cpp declaration.cpp lexer.cpp module.cpp names.cpp operand.cpp origins.cpp
                            scopes.cpp types.cpp debug_info.cpp dwarf.cpp)
# A library's PTX runs to tens of megabytes.
target_compile_options(spanlab_ptx PRIVATE $<$<CONFIG:Release>:-O2>)
