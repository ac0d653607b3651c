#include "course/material/variant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "observers/finding.hpp"
#include "support/encoding.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace spanlab::material {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (; !text.empty(); text = after(text, separator)) parts.emplace_back(before(text, separator));
  return parts;
}

std::string header_value(const std::vector<std::string>& lines, const std::string& key) {
  const std::string start = fmt::format("// {}: ", key);
  const auto line = std::ranges::find_if(lines, [&](const std::string& it) { return it.starts_with(start); });
  return line == lines.end() ? "" : std::string(trimmed(std::string_view(*line).substr(start.size())));
}

/// Takes the lines from `next` on that start with `sign`, and returns them without it and the space that follows.
std::string take_lines(const std::vector<std::string>& lines, std::size_t& next, char sign) {
  std::string text;
  for (const std::size_t first = next; next < lines.size() && lines[next].starts_with(sign); ++next) {
    text += (next == first ? "" : "\n") + lines[next].substr(std::min<std::size_t>(2, lines[next].size()));
  }
  return text;
}

void apply_edits(std::string& text, const std::vector<std::string>& lines, const fs::path& file) {
  for (std::size_t next = 0; next < lines.size();) {
    if (lines[next].empty() || lines[next].starts_with("//")) {
      ++next;
      continue;
    }
    const std::string place = fmt::format("{}:{}", file.string(), next + 1);
    const std::string old_text = take_lines(lines, next, '-');
    const std::size_t at = text.find(old_text);
    if (old_text.empty() || at == std::string::npos || at != text.rfind(old_text)) {
      throw InputError(place + ": an edit starts with `- ` and text that its base holds exactly once");
    }
    text.replace(at, old_text.size(), take_lines(lines, next, '+'));
  }
}

std::string function_of(const std::string& task_id) { return " " + task_id.substr(task_id.find('/') + 1) + "("; }

void read_header(Variant& variant, const std::vector<std::string>& lines, const fs::path& file) {
  variant.task_id = header_value(lines, "task");
  variant.expected = split(header_value(lines, "expect"), "|");
  variant.says = header_value(lines, "says");
  if (variant.task_id.empty() || variant.expected.empty()) {
    throw InputError(file.string() + " needs the lines `// task: ` and `// expect: `");
  }
  for (std::string& kind : variant.expected) {
    kind = std::string(trimmed(kind));
    if (observers::kind_named(kind) || (kind == "passed" && variant.expected.size() == 1)) continue;
    throw InputError(fmt::format("{} expects `{}`. It may expect `passed` alone, or the kinds in docs/findings.md",
                                 file.string(), kind));
  }
  if (const std::string score = header_value(lines, "score"); !score.empty()) {
    const char* end = score.data() + score.size();
    if (std::from_chars(score.data(), end, variant.score.emplace()).ptr != end) {
      throw InputError(fmt::format("{}: the score `{}` is no number", file.string(), score));
    }
  }
}

/// `edits` are the files whose bases have led to this one.
Variant read_with_bases(const fs::path& file, std::vector<fs::path> edits) {
  const std::optional<std::string> text = read_text(file);
  if (!text && edits.empty()) throw InputError("there is no file " + file.string());
  if (!text) throw InputError(edits.back().string() + " needs a line `// base: ` that names a file");
  const fs::path path = fs::canonical(file);
  if (std::ranges::count(edits, path) > 0) throw InputError(path.string() + " is its own base");
  const fs::path folder = path.parent_path();
  Variant variant{.text = *text};
  if (folder.filename() != "variants") {
    variant.task_id = fmt::format("{}/{}", folder.filename().string(), file.stem().string());
    variant.expected = {"passed"};
    return variant;
  }
  const std::vector<std::string> lines = split(variant.text, "\n");
  read_header(variant, lines, file);
  if (file.extension() == ".edit") {
    edits.push_back(path);
    const Variant base = read_with_bases(folder / header_value(lines, "base"), std::move(edits));
    variant.text = with_replaced(base.text, {{"// FAULT", ""}});
    apply_edits(variant.text, lines, file);
    variant.text = with_replaced(variant.text, {{function_of(base.task_id), function_of(variant.task_id)}});
  }
  if (const std::size_t mark = variant.text.find("// FAULT"); mark != std::string::npos) {
    variant.fault_line = 1 + static_cast<std::uint32_t>(std::ranges::count(variant.text.substr(0, mark), '\n'));
  }
  return variant;
}

}  // namespace

std::vector<fs::path> variant_files(const fs::path& solutions) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(solutions / "variants", ignored)) {
    if (path.filename().string().starts_with('.')) continue;
    if (path.extension() == ".cuh" || path.extension() == ".edit") paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

Variant read_variant(const fs::path& file) { return read_with_bases(file, {}); }

}  // namespace spanlab::material
