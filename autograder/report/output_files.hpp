/// @file
/// Prints a result as text or JSON, and writes it to a CSV file and an HTML report.
#pragma once

#include "result/result.hpp"
#include "support/files.hpp"

namespace spanlab::report {

struct Outputs {
  bool json = false;
  std::string csv;
  std::string report;
  std::string figures;  ///< a folder for what the tasks draw

  /// Throws InputError if a file cannot be written. Call it before the work, so that none is lost.
  void require_writable() const;
  /// Prints the result as `check` or `bench` shows it, and writes the files.
  void present(const result::Result& result, bool is_bench) const;
  /// Writes the files for a result that was saved as JSON. The report's default place is beside it.
  void write_from_saved(const std::string& file);
};

/// Prints a trace's findings, and writes its page unless `data` is empty.
void present_trace(const std::string& title, const std::vector<result::Finding>& findings, const std::string& data,
                   const std::string& file);

}  // namespace spanlab::report
