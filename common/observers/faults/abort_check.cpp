#include "observers/faults/faults.hpp"
#include "observers/naming.hpp"

namespace spanlab::observers {
namespace {

using namespace emulator;

Finding finding_for(const Abort& abort) {
  const auto crash = [](std::string message, std::string advice) {
    return Finding{Kind::crash, Severity::error, std::move(message), {}, std::move(advice)};
  };
  switch (abort.cause) {
    case Abort::Cause::assertion: return crash("assertion `" + abort.detail + "` failed", "");
    case Abort::Cause::stack_overflow: return crash("stack overflow", "Check that the recursion ends, and ends soon.");
    case Abort::Cause::bad_call:
      return crash("call through a pointer that is no such device function",
                   "A function's address that was taken on the host means nothing on the device.");
    case Abort::Cause::not_cooperative:
      return {Kind::launch,
              Severity::error,
              "the grid synchronises, but its launch is not cooperative",
              {},
              "Only cudaLaunchCooperativeKernel() promises that all blocks are resident at once. After <<<>>>, a GPU "
              "stops the kernel at grid.sync()."};
    case Abort::Cause::trap:
      return crash("the kernel trapped",
                   "Unless the code calls __trap(), it has done something undefined, such as reaching the end of a "
                   "function that must return a value.");
    default:
      return {Kind::unsupported,
              Severity::error,
              "the emulator does not support " + abort.detail,
              {},
              "This is a limit of the emulator, and may be no fault of the program."};
  }
}

class AbortCheck : public Observer {
 public:
  explicit AbortCheck(FindingList& findings) : findings_(findings) {}

  void on_abort(const Abort& abort) override {
    if (abort.cause == Abort::Cause::unsupported && abort.detail == not_attempted) {
      findings_.add({.kind = Kind::unsupported, .message = abort.detail, .is_skeleton = true});
      return;
    }
    Finding finding = finding_for(abort);
    if (abort.warp != nullptr) {
      finding.message += " " + whereabouts(*abort.warp->block);
      finding.locations = {location_of(abort.warp->running.site(), thread_name(*abort.warp, abort.lane) + " got here")};
    } else {
      finding.locations = {location_of(abort.call, "the launch")};
    }
    findings_.add(std::move(finding));
  }

  void on_output_cut(const Warp& warp, std::size_t kept_bytes) override {
    findings_.add(
        {Kind::launch,
         Severity::note,
         "the output of printf is cut after " + std::to_string(kept_bytes >> 20) + " MiB " + whereabouts(*warp.block),
         {location_of(warp.running.site(), "the first that was dropped")},
         "A GPU's buffer is about as large, and loses its oldest lines. Print from a few threads only, or let "
         "the host wait for the device more often."});
  }

 private:
  FindingList& findings_;
};

}  // namespace

std::unique_ptr<Observer> make_abort_check(FindingList& findings) { return std::make_unique<AbortCheck>(findings); }

}  // namespace spanlab::observers
