#include "run/build/nvcc_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "run/build/diagnostics.hpp"
#include "support/errors.hpp"

namespace spanlab::build {
namespace {

enum class FlagUse : std::uint8_t {
  ignored,  ///< the emulator has its own architecture, line information and output
  not_a_program,
  nvcc,       ///< passed on as it is
  host,       ///< for the host compiler, as it is
  host_list,  ///< its value is a list for the host compiler
  linker_list,
  library,
  library_folder,
  include_folder,
  define,
  undefine,
  header,  ///< included before each file
  standard,
  optimisation,
  language,
  relocatable,
};

enum class FlagValue : std::uint8_t {
  none,
  separate,  ///< `-arch sm_80` or `-arch=sm_80`
  attached,  ///< also `-lm`
};

struct NvccFlag {
  std::string_view names;  ///< with a space after each
  FlagValue value;
  FlagUse use;
};

constexpr auto known_nvcc_flags = std::to_array<NvccFlag>({
    {"-g --debug -G --device-debug -lineinfo --generate-line-info -m64 -run --run -link --link -v --verbose "
     "-res-usage --resource-usage -keep --keep -save-temps --save-temps -src-in-ptx --source-in-ptx -dlto "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -MD -MMD -MP ",
     FlagValue::none, FlagUse::ignored},
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code -o --output-file -ccbin --compiler-bindir "
     "-cudart --cudart -t --threads -m --machine -dopt --dopt -Xnvlink --nvlink-options -Xfatbin ",
     FlagValue::separate, FlagUse::ignored},
    {"-c --compile -dc --device-c -dlink --device-link -ptx --ptx -cubin --cubin -fatbin --fatbin -E --preprocess "
     "-lib --lib -shared --shared ",
     FlagValue::none, FlagUse::not_a_program},
    {"-use_fast_math --use_fast_math -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda "
     "-expt-relaxed-constexpr --expt-relaxed-constexpr -restrict --restrict -allow-unsupported-compiler "
     "--allow-unsupported-compiler -extra-device-vectorization --extra-device-vectorization -w --disable-warnings "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -Wno-deprecated-declarations "
     "--Wno-deprecated-declarations -Wreorder --Wreorder -Wdefault-stream-launch -Wext-lambda-captures-this ",
     FlagValue::none, FlagUse::nvcc},
    {"-ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad -maxrregcount --maxrregcount -Xptxas "
     "--ptxas-options -default-stream --default-stream -Werror --Werror -Xcudafe -diag-suppress --diag-suppress "
     "-diag-warn --diag-warn -diag-error --diag-error ",
     FlagValue::separate, FlagUse::nvcc},
    {"-pthread -pedantic ", FlagValue::none, FlagUse::host},
    {"-Xcompiler --compiler-options ", FlagValue::separate, FlagUse::host_list},
    {"-Xlinker --linker-options ", FlagValue::separate, FlagUse::linker_list},
    {"-isystem --system-include --include-path ", FlagValue::separate, FlagUse::include_folder},
    {"--define-macro ", FlagValue::separate, FlagUse::define},
    {"-include --pre-include ", FlagValue::separate, FlagUse::header},
    {"-std --std ", FlagValue::separate, FlagUse::standard},
    {"-x --x ", FlagValue::separate, FlagUse::language},
    {"-rdc --relocatable-device-code ", FlagValue::separate, FlagUse::relocatable},
    // These come last, since other flags begin with their names.
    {"-O --optimize ", FlagValue::attached, FlagUse::optimisation},
    {"-U --undefine-macro ", FlagValue::attached, FlagUse::undefine},
    {"-L --library-path ", FlagValue::attached, FlagUse::library_folder},
    {"-l --library ", FlagValue::attached, FlagUse::library},
});

std::vector<std::string> items_in(std::string_view list, std::string_view separators) {
  std::vector<std::string> items;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find_first_of(separators), list.size());
    if (end != 0) items.emplace_back(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return items;
}

/// Returns the name by which a word gives the flag, or nothing.
std::optional<std::string> name_in(std::string_view word, const NvccFlag& flag) {
  for (const std::string& name : items_in(flag.names, " ")) {
    const bool is_attached = flag.value == FlagValue::attached && name.size() == 2 && word.starts_with(name);
    if (word == name || is_attached || (flag.value != FlagValue::none && word.starts_with(name + "="))) return name;
  }
  return std::nullopt;
}

/// The stand-in takes the place of the toolkit's libraries, and names what it lacks when the program calls it.
bool is_toolkit_library(std::string_view name) {
  constexpr auto runtimes = std::to_array<std::string_view>(
      {"cuda", "cudart", "cudart_static", "cudadevrt", "culibos", "nvToolsExt", "nvidia-ml"});
  return std::ranges::count(runtimes, name) != 0 || is_cuda_library(name);
}

class FlagReader {
 public:
  explicit FlagReader(Sources& sources) : sources_(sources) {}

  void apply(FlagUse use, const std::string& name, const std::string& value) {
    switch (use) {
      case FlagUse::ignored: break;
      case FlagUse::not_a_program:
        throw InputError(
            fmt::format("`{}` makes no program to run. Leave it out, and name all the source files", name));
      case FlagUse::nvcc: sources_.nvcc_flags.push_back(value.empty() ? name : name + "=" + value); break;
      case FlagUse::host: sources_.host_flags.push_back(name); break;
      case FlagUse::host_list: add_all(sources_.host_flags, items_in(value, ", ")); break;
      case FlagUse::linker_list: sources_.link_flags.push_back("-Wl," + value); break;
      case FlagUse::library: add_all(libraries_, items_in(value, ",")); break;
      case FlagUse::library_folder: add_all(library_folders_, items_in(value, ",")); break;
      case FlagUse::include_folder: sources_.include_folders.emplace_back(value); break;
      case FlagUse::define: sources_.defines.push_back(value); break;
      case FlagUse::undefine: sources_.preprocessor_flags.push_back("-U" + value); break;
      case FlagUse::header:
        add_all(sources_.preprocessor_flags,
                {"-include", std::filesystem::exists(value) ? std::filesystem::absolute(value).string() : value});
        break;
      case FlagUse::standard: set_standard(value); break;
      case FlagUse::optimisation: sources_.host_flags.push_back("-O" + value); break;
      case FlagUse::language: sources_.are_all_cuda = value == "cu"; break;
      case FlagUse::relocatable:
        if (value != "true" && value != "false") throw InputError(name + " takes true or false");
        sources_.links_device_code = value == "true";
        break;
    }
  }

  /// A library in one of the user's folders is named by its path, so that the cache sees when it changes.
  void add_libraries() {
    for (const std::string& folder : library_folders_) {
      const std::string path = std::filesystem::absolute(folder).string();
      add_all(sources_.link_flags, {"-L" + path, "-Wl,-rpath," + path});
    }
    for (const std::string& name : libraries_) {
      if (!is_toolkit_library(name)) sources_.link_flags.push_back(library_file(name).value_or("-l" + name));
    }
  }

 private:
  static void add_all(std::vector<std::string>& to, const std::vector<std::string>& more) {
    to.insert(to.end(), more.begin(), more.end());
  }

  void set_standard(const std::string& value) {
    constexpr auto known = std::to_array<std::string_view>({"c++03", "c++11", "c++14", "c++17", "c++20"});
    if (std::ranges::count(known, value) == 0) {
      throw InputError(fmt::format("nvcc has no -std={}. It takes c++03, c++11, c++14, c++17 or c++20", value));
    }
    sources_.standards = {value};
  }

  [[nodiscard]] std::optional<std::string> library_file(const std::string& name) const {
    for (const std::filesystem::path folder : library_folders_) {
      for (const char* ending : {".so", ".a"}) {
        const std::filesystem::path file = folder / ("lib" + name + ending);
        if (std::filesystem::is_regular_file(file)) return file.string();
      }
    }
    return std::nullopt;
  }

  Sources& sources_;
  std::vector<std::string> libraries_;
  std::vector<std::string> library_folders_;
};

}  // namespace

void take_nvcc_flags(std::vector<std::string>& words, Sources& sources) {
  FlagReader reader(sources);
  std::vector<std::string> others;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto* const flag =
        std::ranges::find_if(known_nvcc_flags, [&](const NvccFlag& it) { return name_in(*word, it).has_value(); });
    if (flag != known_nvcc_flags.end()) {
      const std::string name = name_in(*word, *flag).value_or("");
      std::string value = word->substr(name.size());
      if (value.starts_with('=')) value.erase(0, 1);
      if (flag->value != FlagValue::none && value.empty()) {
        if (++word == words.end()) throw InputError(name + " needs a value");
        value = *word;
      }
      reader.apply(flag->use, name, value);
    } else if (word->starts_with("-f") || word->starts_with("-W") || word->starts_with("-m")) {
      reader.apply(FlagUse::host, *word, "");
    } else if (!word->starts_with('-') && (word->ends_with(".o") || word->ends_with(".a") || word->ends_with(".so")) &&
               std::filesystem::is_regular_file(*word)) {
      sources.link_flags.push_back(*word);
    } else {
      others.push_back(*word);
    }
  }
  reader.add_libraries();
  words = std::move(others);
}

}  // namespace spanlab::build
