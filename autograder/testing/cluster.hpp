/// @file
/// Runs a real Slurm of two nodes, n1 and n2, on the loopback of a network namespace of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace spanlab::slurm {

/// Each node has two CPUs and a stand-in `gpu`. The partitions are `main`, the default, and `gpu`.
///
/// While it lives, the thread that made it is inside the namespace and SLURM_CONF is set, so sbatch, squeue and scancel
/// reach it from that thread and from the threads and programs that it starts.
class TestCluster {
 public:
  /// Says why no cluster can start on this machine, for GTEST_SKIP(). Returns nothing if one can.
  static std::optional<std::string> obstacle();

  /// Returns when both nodes are idle. Throws std::runtime_error, with the daemons' logs, if they do not get there.
  explicit TestCluster(int max_array_size = 1001);
  TestCluster(const TestCluster&) = delete;
  TestCluster& operator=(const TestCluster&) = delete;
  ~TestCluster();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spanlab::slurm
