#include "classroom/intake/walk.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>

#include "classroom/intake/names.hpp"
#include "support/text.hpp"
#include "support/zip/utf8_names.hpp"

namespace spanlab::intake {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 1 << 16;

/// Copies until more than `most` bytes are written. `read` fills a block, and returns the number of bytes in it.
template <class Read>
std::uint64_t copy_blocks(Read read, std::ostream& out, std::uint64_t most) {
  std::array<char, block_bytes> block{};
  std::uint64_t total = 0;
  while (total <= most) {
    const std::streamsize count = read(block);
    if (count == 0) break;
    out.write(block.data(), count);
    total += static_cast<std::uint64_t>(count);
  }
  return total;
}

[[noreturn]] void refuse_damaged(archive* reader, const std::string& name) {
  const char* const cause = archive_error_string(reader);
  throw Refusal(fmt::format("{} is damaged, or is no zip or tar file ({})", name,
                            readable_name(trimmed(cause ? cause : "it ends too soon"))));
}

Item::Type type_of(archive_entry* entry) {
  if (archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry)) return Item::Type::link;
  if (archive_entry_filetype(entry) == AE_IFDIR) return Item::Type::folder;
  if (archive_entry_filetype(entry) != AE_IFREG) return Item::Type::special;
  return archive_entry_is_encrypted(entry) ? Item::Type::encrypted : Item::Type::file;
}

Item item_of(archive* reader, archive_entry* entry, const std::string& archive_name) {
  const char* const stored = archive_entry_pathname(entry);  // null if it claims to be UTF-8, and is not
  std::string name = stored ? readable_name(stored) : "(a name that cannot be read)";
  std::ranges::replace(name, '\\', '/');  // as Windows PowerShell writes it
  Item item{.path = path_parts(name), .type = type_of(entry)};
  item.escapes = name.starts_with('/') || name.find(":/") == 1 || std::ranges::count(item.path, "..") > 0;
  item.size = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(entry), 0));
  item.copy = [reader, &archive_name](std::ostream& out, std::uint64_t most) {
    const auto read = [&](auto& block) {
      const la_ssize_t count = archive_read_data(reader, block.data(), block.size());
      if (count < 0) refuse_damaged(reader, archive_name);
      return count;
    };
    return copy_blocks(read, out, most);
  };
  return item;
}

Item::Type type_of(const fs::path& file) {
  std::error_code error;
  switch (fs::symlink_status(file, error).type()) {
    case fs::file_type::regular: return Item::Type::file;
    case fs::file_type::directory: return Item::Type::folder;
    case fs::file_type::symlink: return Item::Type::link;
    default: return error ? Item::Type::unreadable : Item::Type::special;
  }
}

void walk_folder(const fs::path& folder, const std::vector<std::string>& above, const Visitor& visit) {
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator(); at.increment(error)) {
    Item item = item_on_disk(at->path());
    item.path.insert(item.path.begin(), above.begin(), above.end());
    if (visit(item) && item.type == Item::Type::folder) walk_folder(at->path(), item.path, visit);
  }
  if (!error) return;
  if (above.empty()) throw Refusal(fmt::format("{} cannot be read ({})", folder.string(), error.message()));
  visit({.path = above, .type = Item::Type::unreadable});
}

}  // namespace

Item item_on_disk(const fs::path& file) {
  Item item{.path = {readable_name(file.filename().string())}, .type = type_of(file)};
  std::error_code ignored;
  if (item.type == Item::Type::file) item.size = fs::file_size(file, ignored);
  item.copy = [file, name = item.path.front()](std::ostream& out, std::uint64_t most) {
    std::ifstream in(file, std::ios::binary);
    if (!in && errno == EACCES) throw Refusal(fmt::format("{} cannot be read", name));
    const auto size = copy_blocks([&](auto& block) { return in.read(block.data(), block.size()).gcount(); }, out, most);
    // A file that the machine cut short must not be graded.
    if (!in.is_open() || in.bad())
      throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    return size;
  };
  return item;
}

void walk_archive(const fs::path& file, const std::string& name, const Visitor& visit) {
  const Utf8Names utf8;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(reader.get());  // only the directory at a zip's end tells links from files
  archive_read_support_format_tar(reader.get());
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_set_format_option(reader.get(), "zip", "mac-ext", nullptr);
  if (archive_read_open_filename(reader.get(), file.c_str(), block_bytes) != ARCHIVE_OK) {
    refuse_damaged(reader.get(), name);
  }
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) return;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse_damaged(reader.get(), name);
    visit(item_of(reader.get(), entry, name));
  }
}

void walk(const fs::path& source, const Visitor& visit) {
  if (fs::is_directory(source)) {
    walk_folder(source, {}, visit);
  } else {
    walk_archive(source, readable_name(source.filename().string()), visit);
  }
}

}  // namespace spanlab::intake
