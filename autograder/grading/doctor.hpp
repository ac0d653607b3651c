/// @file
/// Finds out, by trying, which parts of the kit work on this machine.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace spanlab::pipeline {

struct Diagnosis {
  enum class Health : std::uint8_t { ok, note, warning, fault };
  Health health = Health::ok;
  std::string text;
};

/// Reports on each part as soon as it has been tried. Returns false if one that `check` needs has a fault.
bool examine_machine(const std::function<void(std::string_view, const Diagnosis&)>& report);

}  // namespace spanlab::pipeline
