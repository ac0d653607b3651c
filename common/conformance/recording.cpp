#include "conformance/recording.hpp"

#include <fstream>
#include <stdexcept>

#include "conformance/operands.hpp"

namespace spanlab::conformance {
namespace {

constexpr std::string_view first_line = "spanlab conformance recording, version 1";

std::filesystem::path file_of(const std::filesystem::path& folder, const Family& family) {
  return folder / (std::string(family.name) + ".rec");
}

}  // namespace

Recording Recording::read(const std::filesystem::path& folder, const Family& family) {
  const std::filesystem::path path = file_of(folder, family);
  std::ifstream file(path, std::ios::binary);
  const auto require = [&](bool holds, const char* problem) {
    if (!holds) throw std::runtime_error(path.string() + problem);
  };
  std::string line;
  require(std::getline(file, line).good(), " cannot be read");
  require(line == first_line, " is not a recording of this version");
  Recording recording("", 0);
  std::getline(file, recording.gpu_) >> recording.depth_;
  require(file.good() && recording.depth_ > 0, " is damaged");

  const std::uintmax_t file_size = std::filesystem::file_size(path);
  for (Entry entry; file >> entry.fingerprint;) {
    std::size_t size = 0;
    std::string name;
    std::getline(file >> size >> std::ws, name);
    require(file.good() && size <= file_size, " is damaged");
    entry.bytes.resize(size);
    require(file.read(entry.bytes.data(), static_cast<std::streamsize>(size)).good(), " is cut short");
    recording.entries_[name] = entry;
  }
  require(file.eof(), " is damaged");
  return recording;
}

void Recording::write(const std::filesystem::path& folder, const Family& family) const {
  std::filesystem::create_directories(folder);
  std::ofstream file(file_of(folder, family), std::ios::binary);
  file << first_line << '\n' << gpu_ << '\n' << depth_ << '\n';
  for (const auto& [name, entry] : entries_) {
    file << entry.fingerprint << ' ' << entry.bytes.size() << ' ' << name << '\n' << entry.bytes << '\n';
  }
  if (!file.flush()) throw std::runtime_error(file_of(folder, family).string() + " cannot be written");
}

void Recording::add(const Form& form, std::span<const Results> results) {
  Entry entry{.fingerprint = fingerprint(form)};
  for (const Results& result : results) {
    for (std::size_t i = 0; i < form.results.size(); ++i) {
      for (std::size_t byte = 0; byte < form.results[i].bytes(); ++byte) {
        entry.bytes += static_cast<char>(result[i] >> (8 * byte));
      }
    }
  }
  entries_[form.name] = std::move(entry);
}

std::vector<Results> Recording::results_of(const Form& form) const {
  const auto found = entries_.find(form.name);
  if (found == entries_.end() || found->second.fingerprint != fingerprint(form)) return {};
  const std::string& bytes = found->second.bytes;
  std::size_t case_bytes = 0;
  for (const Value& result : form.results) case_bytes += result.bytes();
  if (bytes.size() != case_bytes * form.cases()) return {};

  std::vector<Results> results(form.cases());
  auto next = bytes.begin();
  for (Results& result : results) {
    for (std::size_t i = 0; i < form.results.size(); ++i) {
      for (std::size_t byte = 0; byte < form.results[i].bytes(); ++byte) {
        result[i] |= std::uint64_t{static_cast<std::uint8_t>(*next++)} << (8 * byte);
      }
    }
  }
  return results;
}

}  // namespace spanlab::conformance
