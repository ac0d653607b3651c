/// @file
/// Reads a TOML table and checks its types. Every error is an InputError with the file and line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanlab::course {

/// A key that is missing is an error, unless a fallback is given.
class TableReader {
 public:
  /// Reads the file's top-level table.
  explicit TableReader(const std::filesystem::path& file);

  /// Fails on any other key, and suggests the nearest allowed one.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// Returns them in the order of the file.
  [[nodiscard]] std::vector<std::string> keys() const;

  [[nodiscard]] std::string text(std::string_view key, const std::optional<std::string>& fallback = {}) const;
  /// Returns a string as it is, and an unquoted whole number, date or time as text.
  [[nodiscard]] std::string literal(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key, std::optional<bool> fallback = {}) const;
  /// Accepts only a finite number that is not negative.
  [[nodiscard]] double number(std::string_view key, std::optional<double> fallback = {}) const;
  [[nodiscard]] std::uint64_t whole_number(std::string_view key, std::optional<std::uint64_t> fallback = {}) const;
  [[nodiscard]] TableReader table(std::string_view key) const;

  /// These four return an empty container if the key is missing.
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::vector<std::uint64_t> whole_numbers(std::string_view key) const;
  [[nodiscard]] std::map<std::string, std::uint64_t> named_whole_numbers(std::string_view key) const;
  [[nodiscard]] std::vector<TableReader> tables(std::string_view key) const;

  /// Returns the file, and the line that the table starts on: "policy.toml:12".
  [[nodiscard]] std::string place() const;
  /// Throws InputError with the key's line, or with the table's line if it has no such key.
  [[noreturn]] void fail(std::string_view key, std::string_view message) const;

 private:
  struct Place;
  explicit TableReader(std::shared_ptr<const Place> place) : place_(std::move(place)) {}

  std::shared_ptr<const Place> place_;
};

}  // namespace spanlab::course
