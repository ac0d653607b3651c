#include "support/errors.hpp"

#include <fmt/format.h>

#include <system_error>

#include "support/text.hpp"

namespace spanlab {
namespace {

constexpr std::size_t longest_log = 1500;

const char* remedy_for(int error) {
  switch (error) {
    case ENOSPC:
    case EDQUOT: return "Free some space on that disk. SPANLAB_CACHE and TMPDIR move the kit's own files to another";
    case EFBIG: return "Lift the limit on the size of files (`ulimit -f`)";
    case ENOMEM: return "Give the kit more memory (`ulimit -v`, or the job's limit), or lower --jobs";
    case EAGAIN:
    case EMFILE: return "Raise the limits on memory, processes and open files (`ulimit -a`), or lower --jobs";
    default: return "Mend that and run the command again. `spanlab doctor` checks the machine";
  }
}

}  // namespace

MachineFault::MachineFault(std::string_view what, std::string_view remedy, std::string_view log)
    : std::runtime_error(
          fmt::format("{}. {}.{}{}", what, remedy, log.empty() ? "" : "\n", trimmed(log.substr(0, longest_log)))) {}

std::optional<MachineFault> machine_fault_in(const std::exception& error) {
  if (const auto* fault = dynamic_cast<const MachineFault*>(&error)) return *fault;
  if (const auto* call = dynamic_cast<const std::system_error*>(&error)) {
    return MachineFault(call->what(), remedy_for(call->code().value()));
  }
  if (dynamic_cast<const std::bad_alloc*>(&error)) return MachineFault("the kit ran out of memory", remedy_for(ENOMEM));
  return std::nullopt;
}

}  // namespace spanlab
