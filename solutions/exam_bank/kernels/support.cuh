// What the kernels of all the lectures share: their inputs, and the way in which they
// report to the test.
#pragma once

#include <cstdio>
#include <cstring>
#include <initializer_list>

#include <spanlab/array_of.cuh>
#include <spanlab/driver.cuh>

#include "../../../lectures/examples/example.cuh"

using spanlab::array_of;
using Add = spanlab::Counted<spanlab::ops::Add>;

// A row shows this value as an empty cell.
constexpr unsigned none = ~0U;

inline unsigned* listed(std::initializer_list<unsigned> values) {
  return array_of(values.size(), [&](unsigned i) { return values.begin()[i]; });
}

inline unsigned* ones(unsigned size) {
  return array_of(size, [](unsigned) { return 1; });
}

inline unsigned* zeros(unsigned size) {
  return array_of(size, [](unsigned) { return 0; });
}

// Returns bools of which the last one in each `gap` is true.
inline const bool* true_every(unsigned gap, unsigned size) {
  return array_of<bool>(size, [=](unsigned i) { return i % gap == gap - 1; });
}

// Prints rows of a table that a page shows with `rows TABLE`. Each label takes the next
// `width` cells.
inline void print_rows(const char* table, std::initializer_list<const char*> labels,
                       const unsigned* cells, unsigned width) {
  finish();
  for (const char* label : labels) {
    std::printf("row|%s|%s", table, label);
    for (unsigned i = 0; i < width; ++i, ++cells) {
      std::printf("|");
      if (*cells != none) std::printf("%u", *cells);
    }
    std::printf("\n");
  }
}

// Prints a result that a page's formulas can use by its name.
inline void print_value(const char* name, const unsigned* value) {
  finish();
  std::printf("value|%s|%u\n", name, *value);
}

inline bool is_named(const char* fault, const char* name) {
  return std::strcmp(fault, name) == 0;
}
