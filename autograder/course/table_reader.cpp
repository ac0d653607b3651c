#include "course/table_reader.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/suggest.hpp"

namespace spanlab::course {

struct TableReader::Place {
  std::string file;
  std::shared_ptr<const toml::table> document;  ///< owns `table`
  const toml::table* table = nullptr;

  [[nodiscard]] std::shared_ptr<const Place> at(const toml::table& inner) const {
    return std::make_shared<Place>(Place{file, document, &inner});
  }
};

namespace {

std::optional<std::string> as_text(const toml::node& node) { return node.value_exact<std::string>(); }
std::optional<bool> as_flag(const toml::node& node) { return node.value_exact<bool>(); }

std::optional<std::string> as_literal(const toml::node& node) {
  std::ostringstream text;
  if (const auto* number = node.as_integer()) text << number->get();
  if (const auto* date = node.as_date()) text << date->get();
  if (const auto* time = node.as_date_time()) text << time->get();
  return text.view().empty() ? as_text(node) : text.str();
}

std::optional<double> as_number(const toml::node& node) {
  const auto value = node.value<double>();
  return value && std::isfinite(*value) && *value >= 0 ? value : std::nullopt;
}

std::optional<std::uint64_t> as_whole_number(const toml::node& node) {
  const auto value = node.value_exact<std::int64_t>();
  return value && *value >= 0 ? std::optional<std::uint64_t>(*value) : std::nullopt;
}

template <class T, class Convert>
T read_one(const TableReader& reader, const toml::table& table, std::string_view key, const std::optional<T>& fallback,
           Convert convert, std::string_view form) {
  const toml::node* node = table.get(key);
  const std::optional<T> value = node ? convert(*node) : fallback;
  if (!value) reader.fail(key, fmt::format("`{}` {}must be {}", key, node ? "" : "is missing: it ", form));
  return *value;
}

template <class T, class Convert>
std::vector<T> read_list(const TableReader& reader, const toml::table& table, std::string_view key, Convert convert,
                         std::string_view form) {
  std::vector<T> values;
  const toml::node* node = table.get(key);
  if (!node) return values;
  const std::string message = fmt::format("`{}` must be a list of {}", key, form);
  if (!node->is_array()) reader.fail(key, message);
  for (const toml::node& element : *node->as_array()) {
    std::optional<T> value = convert(element);
    if (!value) reader.fail(key, message);
    values.push_back(std::move(*value));
  }
  return values;
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& file) {
  const std::optional<std::string> text = read_text(file);
  if (!text) throw InputError(fmt::format("cannot read {}", file.string()));
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(*text));
    place_ = std::make_shared<Place>(Place{file.string(), document, document.get()});
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

void TableReader::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : *place_->table) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    const std::vector<std::string> known(keys.begin(), keys.end());
    fail(key.str(), fmt::format("unknown key `{}`. {}", key.str(), suggestion(key.str(), known)));
  }
}

bool TableReader::has(std::string_view key) const { return place_->table->contains(key); }

std::vector<std::string> TableReader::keys() const {
  std::vector<std::string> all;
  for (const auto& [key, value] : *place_->table) all.emplace_back(key.str());
  std::ranges::sort(all, [&](const std::string& first, const std::string& second) {
    return place_->table->get(first)->source().begin < place_->table->get(second)->source().begin;
  });
  return all;
}

std::string TableReader::text(std::string_view key, const std::optional<std::string>& fallback) const {
  return read_one(*this, *place_->table, key, fallback, as_text, "text in quotes");
}

std::string TableReader::literal(std::string_view key) const {
  return read_one<std::string>(*this, *place_->table, key, std::nullopt, as_literal, "text in quotes");
}

std::string TableReader::place() const {
  return fmt::format("{}:{}", place_->file, place_->table->source().begin.line);
}

bool TableReader::flag(std::string_view key, std::optional<bool> fallback) const {
  return read_one(*this, *place_->table, key, fallback, as_flag, "true or false");
}

double TableReader::number(std::string_view key, std::optional<double> fallback) const {
  return read_one(*this, *place_->table, key, fallback, as_number, "a number, 0 or more");
}

std::uint64_t TableReader::whole_number(std::string_view key, std::optional<std::uint64_t> fallback) const {
  return read_one(*this, *place_->table, key, fallback, as_whole_number, "a whole number, 0 or more");
}

TableReader TableReader::table(std::string_view key) const {
  const toml::table* inner = place_->table->get_as<toml::table>(key);
  if (!inner)
    fail(key, fmt::format("`{}` {}must be a table: {{ key = value }}", key, has(key) ? "" : "is missing: it "));
  return TableReader(place_->at(*inner));
}

std::vector<std::string> TableReader::texts(std::string_view key) const {
  return read_list<std::string>(*this, *place_->table, key, as_text, "texts in quotes");
}

std::vector<std::uint64_t> TableReader::whole_numbers(std::string_view key) const {
  return read_list<std::uint64_t>(*this, *place_->table, key, as_whole_number, "whole numbers");
}

std::map<std::string, std::uint64_t> TableReader::named_whole_numbers(std::string_view key) const {
  std::map<std::string, std::uint64_t> numbers;
  if (!has(key)) return numbers;
  const TableReader inner = table(key);
  for (const auto& [name, value] : *inner.place_->table) numbers.emplace(name.str(), inner.whole_number(name.str()));
  return numbers;
}

std::vector<TableReader> TableReader::tables(std::string_view key) const {
  const auto as_table = [this](const toml::node& node) {
    return node.is_table() ? std::optional(TableReader(place_->at(*node.as_table()))) : std::nullopt;
  };
  return read_list<TableReader>(*this, *place_->table, key, as_table, "tables, each headed with [[double brackets]]");
}

void TableReader::fail(std::string_view key, std::string_view message) const {
  const toml::node* node = place_->table->get(key);
  const toml::source_index line = (node ? node : place_->table)->source().begin.line;
  throw InputError(fmt::format("{}:{}: {}", place_->file, std::max<toml::source_index>(line, 1), message));
}

}  // namespace spanlab::course
