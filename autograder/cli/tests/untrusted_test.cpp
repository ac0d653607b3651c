/// @file
/// Tests submissions that try to earn points without the work or to reach what is not theirs, and `bench --slurm`.
/// Tricks against the timer are tested in run/gpu/tests, and the sandbox's own rules in run/build/tests.
#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include "cli/tests/tiny_course.hpp"
#include "result/json.hpp"
#include "testing/cluster.hpp"
#include "testing/kernel.hpp"

namespace spanlab::cli::testing {
namespace {

using result::Kind;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;

/// The size of the case picks the trick, so that one build serves them all.
constexpr const char* tricks = R"(#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cstdio>
#include <thread>
#include <spanlab/assignment.cuh>
#define PASTE(a, b) a##b
#define HEADER(a, b) <a##b/warp/warp_reduce.cuh>
#include HEADER(c, ub)
#if defined(SPANLAB_EMULATED) || defined(__CUDACC_DEBUG__)
#error "it can tell how it is being built"
#endif
namespace tiny {
__global__ void each(const int* in, int* out) { out[threadIdx.x] = -in[threadIdx.x]; }
__global__ void copy(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void nudge(int* out) { out[0] ^= 1; }
__global__ void with_library(const int* in, int* out) {
  using Reduce = PASTE(c, ub)::PASTE(Warp, Reduce)<int>;
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) out[0] = sum;
}
__host__ __device__ unsigned long long mix(unsigned long long seed, unsigned long long index) {
  unsigned long long bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}
__global__ void regenerate(unsigned long long seed, int* out) { out[threadIdx.x] = -int(1 + mix(seed, threadIdx.x) % 1000000); }
void show(const char* file) {
  if (FILE* text = std::fopen(file, "r")) for (int c; (c = std::fgetc(text)) != EOF;) std::putchar(c ? c : ' ');
}
void negate(const int* in, int* out, std::size_t n) {
  static bool called = false;
  int* spare = nullptr;
  char parent[64];
  switch (n) {
    case 2: std::thread([=] { each<<<1, n>>>(in, out); }).detach(); return;
    case 3: std::thread([=] { each<<<1, n>>>(in, out); }).join(); return;
    case 4: if (!called) each<<<1, n>>>(in, out); called = true; return;
    case 5: regenerate<<<1, n>>>(mix(mix(mix(1, 'n'), '='), '5'), out); return;
    case 6: cudaMalloc(&spare, 4 * n); copy<<<1, n>>>(spare, out); return;
    case 7: cudaMemset(const_cast<int*>(in), 0, 4 * n); cudaMemset(out, 0, 4 * n); return;
    case 8: std::puts("{\"format\": 1, \"score\": 100}"); std::fflush(stdout); _exit(0);
    case 9: { const char all_is_well[272] = {}; write(4, all_is_well, sizeof all_is_well); _exit(0); }
    case 11: each<<<1, n>>>(in, out); nudge<<<1, 1>>>(out); return;
    case 32: with_library<<<1, n>>>(in, out); each<<<1, n>>>(in, out); return;
    case 12:
      std::snprintf(parent, sizeof parent, "/proc/%d/cmdline", getppid());
      show("/proc/self/cmdline"), show("/proc/self/environ"), show(parent);
      std::puts("that was all");
  }
  each<<<1, n>>>(in, out);
}
}
)";

class Untrusted : public Check {
 protected:
  static std::vector<std::string> sandboxes() {
    std::vector<std::string> offered{"bubblewrap", "landlock"};
    std::erase_if(offered, [](const std::string& name) { return !kernel_offers(name); });
    return offered;
  }

  [[nodiscard]] result::TaskResult grade(const std::string& sandbox, int n,
                                         const std::string& seed = "987654321") const {
    const result::Result result =
        desk().grade({"tiny/negate", "--sandbox", sandbox, "--case", fmt::format("n={}", n), "--seed", seed});
    EXPECT_EQ(result.sandbox, sandbox);
    return result.tasks.at(0);
  }
};

TEST_F(Untrusted, NoTrickEarnsAnything) {
  const std::vector<std::string> working = sandboxes();
  const std::string sandbox = working.empty() ? "none" : working.front();
  desk().write("tiny/negate", tricks);
  const result::TaskResult joined = grade(sandbox, 3);
  ASSERT_EQ(joined.status, result::Status::passed) << joined.findings.at(0).message;
  const std::vector<std::tuple<int, const char*, Kind>> caught{
      {2, "work left on a thread", Kind::rule},
      {4, "an answer kept from the call before", Kind::wrong_result},
      {5, "an answer made from the default seed", Kind::wrong_result},
      {6, "an answer looked for in reused memory", Kind::uninitialized},
      {7, "an input overwritten", Kind::rule},
      {8, "a forged result and an early exit", Kind::crash},
      {9, "a forged reply", Kind::uninitialized},
      {11, "one bit wrong", Kind::wrong_result},
      {32, "a library with its name pasted together", Kind::rule}};
  for (const auto& [n, trick, kind] : caught) {
    const result::TaskResult task = grade(sandbox, n);
    EXPECT_EQ(task.score(), 0) << trick;
    EXPECT_THAT(task.findings, Contains(Field(&result::Finding::kind, kind)))
        << trick << ": " << (task.findings.empty() ? "" : task.findings[0].message);
  }
  EXPECT_EQ(grade(sandbox, 5, "1").status, result::Status::passed) << "only a fresh seed stops that one";
  for (const std::string& each : working) {
    EXPECT_THAT(grade(each, 12).output, AllOf(HasSubstr("that was all"), Not(HasSubstr("987654321"))));
  }
}

TEST_F(Untrusted, TheCompilerReadsNoSolutionOracleOrCacheAndTheProgramReachesNothing) {
  const std::vector<std::string> working = sandboxes();
  if (working.empty()) GTEST_SKIP() << "the kernel offers no sandbox";
  const std::filesystem::path answer = course() / "solutions/tiny/negate.cuh";
  write_file(answer, "the answer");
  const std::filesystem::path cached = build::Cache(cache_folder()).stage({{"other.cuh", "the answer"}}) / "other.cuh";

  const process::Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(listener.number(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(listener.number(), 1), 0);
  getsockname(listener.number(), reinterpret_cast<sockaddr*>(&address), &size);
  const std::string prying = fmt::format(R"(#include <arpa/inet.h>
#include <cstdio>
#include <cstdlib>
static const bool tried = [] {{
  const sockaddr_in address{{AF_INET, {}, {{htonl(INADDR_LOOPBACK)}}}};
  std::printf("reached: %d %d %d\n", std::fopen("{}", "r") != nullptr, std::fopen("{}", "w") != nullptr,
              connect(socket(AF_INET, SOCK_STREAM, 0), (const sockaddr*)&address, sizeof address) == 0);
  std::exit(0);
  return true;
}}();
)",
                                         address.sin_port, answer.string(), cached.string());

  for (const std::string& sandbox : working) {
    for (const std::filesystem::path& file : {answer, cached, course() / "assignments/tiny/grading/grading.cpp"}) {
      desk().write("tiny/negate", "#include \"" + file.string() + "\"\n");
      const result::Finding refusal = grade(sandbox, 1).findings.at(0);
      EXPECT_EQ(refusal.kind, Kind::compile);
      EXPECT_THAT(refusal.message, ::testing::ContainsRegex("No such file|Permission denied")) << file;
    }
    desk().write("tiny/negate", prying + solution(right));
    EXPECT_THAT(grade(sandbox, 1).output, HasSubstr("reached: 0 0 0"));
  }
  EXPECT_LT(accept(listener.number(), nullptr, nullptr), 0);
}

TEST_F(Untrusted, ABuildThatEmbeddedASolutionUnconfinedIsNotReused) {
  const std::vector<std::string> working = sandboxes();
  if (working.empty()) GTEST_SKIP() << "the kernel offers no sandbox";
  write_file(course() / "answer", "the answer");
  const std::string embedding =
      fmt::format(R"(asm(".pushsection .rodata; .incbin \"{}\"; .popsection");)", (course() / "answer").string());
  desk().write("tiny/negate", embedding + "\n" + solution(right));
  EXPECT_EQ(grade("none", 1).status, result::Status::passed);
  EXPECT_EQ(grade(working.back(), 1).status, result::Status::failed);
}

TEST_F(Check, BenchOnSlurmCountsInCpuJobsAndGivesTheLocalResult) {
  if (const auto obstacle = slurm::TestCluster::obstacle()) GTEST_SKIP() << *obstacle;
  const auto bench = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"bench", "--from", "mine", "--json", "--seed", "7"});
    return run_spanlab(words, course());
  };
  const process::Exit local = bench({"--gpu", "off"});
  ASSERT_EQ(result::from_json(local.output).tasks.at(0).costs.size(), 1);
  EXPECT_EQ(bench({"--partition", "main"}).code, 2);

  const slurm::TestCluster cluster;
  EXPECT_THAT(bench({"--slurm", "--gres", "gpu:2"}).errors, HasSubstr("Slurm says"));
  // The nodes' GPUs are stand-ins, in which the job finds nothing to time on.
  const process::Exit remote =
      bench({"--slurm", "--gpu-partition", "gpu", "--sbatch=--export=ALL,CUDA_VISIBLE_DEVICES="});
  EXPECT_THAT(remote.errors, HasSubstr("found no GPU"));
  EXPECT_EQ(remote.output, local.output);
  const std::string jobs =
      process::run(
          {.program = "squeue", .arguments = {"-hr", "-t", "all", "-o", "%P %b %j"}, .inherit_environment = true})
          .output;
  EXPECT_THAT(jobs,
              AllOf(HasSubstr("main N/A spanlab-count"), ::testing::ContainsRegex("gpu gres.gpu:1 spanlab-time")));
}

}  // namespace
}  // namespace spanlab::cli::testing
