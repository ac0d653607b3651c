#include "run/build/diagnostics.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "support/files.hpp"
#include "support/text.hpp"

namespace spanlab::build {
namespace {

using observers::Finding;
using observers::Kind;
using observers::Location;
using observers::Severity;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::array<std::string_view, 10> cuda_libraries{"cublas", "curand", "cufft", "cusparse", "cusolver",
                                                          "cudnn",  "nccl",   "nvrtc", "nvml",     "nvtx"};

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

/// Parses nvcc's "file(12)", and the "file:12" or "file:12:5" of other tools.
std::optional<Location> parse_place(std::string_view text) {
  if (text.ends_with(")") && text.rfind('(') != npos) {
    const std::size_t open = text.rfind('(');
    const unsigned line = leading_number(text.substr(open + 1));
    if (line != 0) return Location{std::string(text.substr(0, open)), line};
  }
  for (std::size_t colon = text.find(':'); colon != npos; colon = text.find(':', colon + 1)) {
    const unsigned line = leading_number(text.substr(colon + 1));
    if (line != 0) return Location{std::string(text.substr(0, colon)), line};
  }
  return std::nullopt;
}

/// Finds a kernel's first line, from `.loc FILE LINE` and `.file FILE "name"`.
std::optional<Location> place_of_kernel(std::string_view ptx, std::string_view kernel) {
  const std::string_view loc = trimmed(between(after(ptx, fmt::format(".entry {}(", kernel)), ".loc", "\n"));
  const std::string_view file = between(ptx, fmt::format(".file\t{} \"", leading_number(loc)), "\"");
  if (file.empty()) return std::nullopt;
  return Location{std::string(file), leading_number(after(loc, " "))};
}

std::string_view undefined_symbol(std::string_view line) {
  if (mentions(line, "undefined symbol: ")) return after(line, "undefined symbol: ");
  const std::string_view quoted = after(line, "undefined reference to ");
  return quoted.empty() ? quoted : quoted.substr(1, quoted.rfind('\'') - 1);
}

Finding finding_at(const std::optional<Location>& place, Severity severity, std::string message) {
  Finding finding{Kind::compile, severity, std::move(message)};
  if (place) finding.locations.push_back(*place);
  return finding;
}

std::optional<Finding> parse_ptxas_error(std::string_view line, std::string_view ptx) {
  if (!line.starts_with("ptxas") || !(mentions(line, " error ") || mentions(line, " fatal "))) return std::nullopt;
  std::string message(trimmed(after(line, " : ")));
  if (mentions(message, "aborted due to errors")) return std::nullopt;
  const std::string symbol(between(message, "'", "'"));
  if (!symbol.empty()) message.replace(message.find(symbol), symbol.size(), demangled(symbol));
  Finding finding = finding_at(place_of_kernel(ptx, symbol), Severity::error, message);
  if (mentions(message, "too much shared data")) {
    finding.advice =
        "A block may declare 48 KiB of __shared__ memory (the sizes above are hexadecimal). Use a smaller tile, or "
        "dynamic shared memory with cudaFuncAttributeMaxDynamicSharedMemorySize.";
  } else if (mentions(message, "Unresolved extern")) {
    finding.advice =
        "Each .cu file is compiled alone, so a __device__ function must be defined in the file that calls "
        "it, or in a header. With `spanlab run`, -rdc=true links the files' device code.";
  }
  return finding;
}

std::optional<Finding> parse_linker_error(std::string_view line) {
  if (line.starts_with("nvlink error")) {
    const std::string symbol = demangled(std::string(between(line, "'", "'")));
    if (mentions(line, "Undefined reference")) {
      return finding_at({}, Severity::error, fmt::format("`{}` is used in device code but never defined", symbol));
    }
    return finding_at({}, Severity::error, std::string(trimmed(after(line, " : "))));
  }
  if (mentions(line, "cannot find -l")) {
    return finding_at({}, Severity::error,
                      fmt::format("there is no library -l{}", before(after(line, "cannot find -l"), ":")));
  }
  if (mentions(line, "/ld") && mentions(line, "ld: ")) line = after(line, "ld: ");
  if (const std::string_view symbol = undefined_symbol(line); !symbol.empty()) {
    return finding_at(parse_place(before(line, "undefined")), Severity::error,
                      fmt::format("`{}` is used but never defined", symbol));
  }
  if (!mentions(line, "multiple definition of ")) return std::nullopt;
  return finding_at(parse_place(before(line, "multiple")), Severity::error,
                    fmt::format("`{}` is defined in more than one file", before(after(line, " of ").substr(1), "'")));
}

std::optional<Finding> parse_compiler_message(std::string_view line) {
  if (line.starts_with(" ") || line.starts_with("collect2")) return std::nullopt;
  if (mentions(line, ".s:") && mentions(line, ": Error: ")) {
    return finding_at({}, Severity::error, fmt::format("in inline assembly: {}", after(line, ": Error: ")));
  }
  constexpr std::array<std::string_view, 4> marks{": error", ": fatal error", ": catastrophic error", ": warning"};
  const std::string_view mark = std::ranges::min(marks, {}, [&](std::string_view each) { return line.find(each); });
  if (!mentions(line, mark)) return std::nullopt;
  const Severity severity = mark == ": warning" ? Severity::warning : Severity::error;
  // A message with no place is about the tool itself, as in "gcc: fatal error: Killed signal terminated program".
  const std::optional<Location> place = parse_place(before(line, mark));
  if (!place) return std::nullopt;
  return finding_at(place, severity, std::string(after(after(line, mark), ": ")));
}

/// Marks an error as `unsupported` if it is about a feature that the kit lacks.
void mark_unsupported(Finding& finding) {
  if (mentions(finding.message, "requires separate compilation mode") ||
      mentions(finding.message, "is only allowed on the compute_35") || mentions(finding.message, "__cudaCDP")) {
    finding.kind = Kind::unsupported;
    finding.message = "dynamic parallelism (a launch from device code) is not supported";
  } else if (is_cuda_library(finding.message) && mentions(finding.message, "No such file")) {
    finding.kind = Kind::unsupported;
    finding.message = fmt::format("the library of <{}> is not supported", before(finding.message, ":"));
  }
}

/// Explains nvcc's refusal of `extern __shared__ T name[]` in a template that is used with two types. `quoted` is the
/// line of the log that follows the error, in which nvcc quotes the source.
void explain_shared_array_of_two_types(Finding& finding, std::string_view quoted) {
  if (!finding.message.starts_with("declaration is incompatible with") || !mentions(quoted, "extern") ||
      !mentions(quoted, "shared")) {
    return;
  }
  const std::string_view name = between(finding.message, "\"", "\"");
  finding.advice = fmt::format(
      "All `extern __shared__` arrays of one name are one variable, so they must have one type. A template that is "
      "used with two types gives it two. Declare bytes, and cast them:\n"
      "extern __shared__ __align__(16) unsigned char shared_bytes[];\n"
      "T* {} = reinterpret_cast<T*>(shared_bytes);",
      name.substr(name.find_last_of(" :") + 1));
}

/// Parses the line that led to an error in a template or header. nvcc prints it after the error, and gcc before.
std::optional<Location> parse_context(std::string_view line) {
  if (mentions(line, " at line ")) {
    const std::string_view rest = line.substr(line.rfind(" at line ") + std::string_view(" at line ").size());
    if (!mentions(rest, " of ")) return std::nullopt;
    return Location{std::string(trimmed(after(rest, " of "))), leading_number(rest), "used here"};
  }
  std::optional<Location> place;
  if (mentions(line, "   required from ")) place = parse_place(line);
  if (line.starts_with("In file included from ") || trimmed(line).starts_with("from ")) {
    place = parse_place(after(line, "from "));
  }
  if (place) place->role = "used here";
  return place;
}

}  // namespace

bool is_cuda_library(std::string_view name) {
  return std::ranges::any_of(cuda_libraries, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_under(std::string_view file, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return is_within(file, folder); });
}

std::vector<Finding> parse_diagnostics(std::string_view log, const std::vector<std::string>& library_folders,
                                       std::string_view ptx) {
  const auto is_users = [&](const Location& place) { return !is_under(place.file, library_folders); };
  const auto add_context = [&](Finding& finding, const Location& context) {
    if (finding.severity == Severity::error && is_users(context) && std::ranges::none_of(finding.locations, is_users)) {
      finding.locations.insert(finding.locations.begin(), context);
    }
  };
  std::vector<Finding> findings;
  std::vector<Location> earlier_context;
  bool follows_finding = false;
  for (const std::string_view line : lines_of(log)) {
    std::optional<Finding> finding = parse_ptxas_error(line, ptx);
    if (!finding) finding = parse_linker_error(line);
    if (!finding) finding = parse_compiler_message(line);
    if (finding) {
      for (const Location& context : std::exchange(earlier_context, {})) add_context(*finding, context);
      mark_unsupported(*finding);
      follows_finding = true;
      findings.push_back(std::move(*finding));
    } else if (std::exchange(follows_finding, false) && !parse_context(line)) {
      explain_shared_array_of_two_types(findings.back(), line);
    } else if (const auto context = parse_context(line)) {
      if (!mentions(line, " at line ")) {
        earlier_context.push_back(*context);
      } else if (!findings.empty()) {
        add_context(findings.back(), *context);
      }
    }
  }
  const bool has_explained_error = std::ranges::any_of(findings, [](const Finding& it) { return !it.advice.empty(); });
  std::erase_if(findings, [&](const Finding& finding) {
    // nvcc follows that error with a warning about a host variable, of which there is none.
    const bool is_echo = has_explained_error && finding.message.ends_with("redeclared with __shared__");
    return finding.severity != Severity::error && (is_echo || std::ranges::none_of(finding.locations, is_users));
  });
  return findings;
}

bool has_ordinary_error(std::string_view log) {
  return std::ranges::any_of(lines_of(log), [](std::string_view line) {
    return !line.starts_with(" ") && mentions(line, ": error") && parse_place(before(line, ": error"));
  });
}

int signal_reported_in(const process::Exit& exit) {
  constexpr int shells_offset = 128;
  if (exit.code > shells_offset && exit.code < shells_offset + NSIG) return exit.code - shells_offset;
  // nvcc's front end catches SIGTERM, and then says only this.
  if (trimmed(exit.output).ends_with("Compilation terminated.") && !mentions(exit.output, "rror")) return SIGTERM;
  for (const std::string_view line : lines_of(exit.output)) {
    if (line.starts_with(" ") || parse_compiler_message(line)) continue;  // such a line may quote the source
    for (const std::string_view mark : {"died due to signal ", "terminated with signal "}) {
      if (mentions(line, mark)) return static_cast<int>(leading_number(after(line, mark)));
    }
    for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ}) {
      const std::string name = strsignal(signal);
      if (line.starts_with(name) || mentions(line, name + " signal terminated program")) return signal;
    }
  }
  return 0;
}

std::vector<std::string> missing_cuda_functions(std::string_view log) {
  const auto continues_in_capital = [](std::string_view name, std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() && std::isupper(name[prefix.size()]) != 0;
  };
  std::vector<std::string> names;
  for (const std::string_view line : lines_of(log)) {
    const std::string name(undefined_symbol(line));
    // A C++ function, which is shown with its parameters, is the user's own.
    const bool is_c = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    const bool is_cuda = is_cuda_library(name) || continues_in_capital(name, "cu") ||
                         continues_in_capital(name, "cuda") || continues_in_capital(name, "__cuda");
    if (is_c && is_cuda && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

}  // namespace spanlab::build
