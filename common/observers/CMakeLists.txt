# What observers say, without the emulator: all that the grader links.
spanlab_library(observation SOURCES counts.cpp finding.cpp)
