/// @file
/// The emulator's process: it answers the student's calls and the grader's orders, one at a time.
#pragma once

#include "runtime/channel.hpp"
#include "runtime/server/kernels.hpp"
#include "runtime/server/transfers.hpp"

namespace spanlab::runtime {

class Server {
 public:
  explicit Server(const Setup& setup);

  /// Composes the reply to a message from the student's process. False if that must be the last one.
  bool answer_call(Bytes message, Channel& program);
  /// Reports that the student's process has sent something that is no message.
  void report_garbled_call();
  /// Composes the reply to a message from the grader.
  void answer_order(Bytes message, Channel& grader);

 private:
  template <class Request>
  typename Request::Answer route(const Request& request);

  Nothing serve(const call::ResetDevice& request);
  Nothing serve(const call::Refuse& request);
  Nothing serve(const order::Begin& order);
  Nothing serve(const order::StartCounting& order);
  Nothing serve(const order::ExpectInitialised& order);
  Bytes serve(const order::Read& order);
  observers::Observation serve(const order::Observe& order);
  replay::Recording serve(const order::TakeRecording&) { return context_.watcher().take_recording(); }
  [[nodiscard]] bool serve(const order::HasStopped&) const { return has_stopped_; }
  Backtrace serve(const order::TraceHostCall& order);

  Context context_;
  Streams streams_{context_};
  Allocations allocations_;
  Transfers transfers_{context_, streams_, allocations_};
  Kernels kernels_;
  bool has_stopped_ = false;
};

}  // namespace spanlab::runtime
