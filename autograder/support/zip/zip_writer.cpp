#include "support/zip/zip_writer.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include <ctime>
#include <system_error>
#include <utility>

#include "support/files.hpp"
#include "support/zip/utf8_names.hpp"

namespace spanlab {

namespace fs = std::filesystem;

struct ZipWriter::State {
  fs::path file;
  fs::path unfinished;
  std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(), archive_write_free};

  explicit State(fs::path target)
      : file(std::move(target)), unfinished(fmt::format("{}.{}.part", file.string(), getpid())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
  }

  void check(bool succeeded) const {
    if (succeeded) return;
    const int cause = archive_errno(writer.get());
    throw std::system_error(cause > 0 ? cause : EIO, std::generic_category(), "cannot write " + file.string());
  }
};

ZipWriter::ZipWriter(const fs::path& file, const std::string& type) : state_(std::make_unique<State>(file)) {
  if (file.has_parent_path()) fs::create_directories(file.parent_path());
  archive* const writer = state_->writer.get();
  state_->check(archive_write_set_format_filter_by_ext(writer, type.c_str()) == ARCHIVE_OK);
  state_->check(archive_write_open_filename(writer, state_->unfinished.c_str()) == ARCHIVE_OK);
}

ZipWriter::~ZipWriter() = default;

void ZipWriter::add(const std::string& name, std::string_view bytes, bool executable) {
  const Utf8Names utf8;
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_entry_set_perm(entry.get(), executable ? 0755 : 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(bytes.size()));
  archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
  archive* const writer = state_->writer.get();
  state_->check(archive_write_header(writer, entry.get()) >= ARCHIVE_WARN);
  if (!bytes.empty())
    state_->check(std::cmp_equal(archive_write_data(writer, bytes.data(), bytes.size()), bytes.size()));
}

void ZipWriter::add_file(const std::string& name, const fs::path& file) {
  add(name, read_file(file), (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none);
}

void ZipWriter::finish() {
  state_->check(archive_write_close(state_->writer.get()) == ARCHIVE_OK);
  fs::rename(state_->unfinished, state_->file);
}

}  // namespace spanlab
