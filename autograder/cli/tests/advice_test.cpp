/// @file
/// Tests the help that a student gets while editing: advice that fits the fault, printed values, and clangd's set-up.
#include <gmock/gmock.h>

#include "course/material/variant.hpp"
#include "support/text.hpp"
#include "testing/program.hpp"

namespace spanlab::cli::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Returns what `check` prints for a reference with one edit.
std::string check_edited(const std::string& task_id, std::string_view from, std::string_view to) {
  const std::string reference = material::read_variant(kit_course().folder / "solutions" / (task_id + ".cuh")).text;
  EXPECT_THAT(reference, HasSubstr(std::string(from)));
  const Desk desk;
  desk.write(task_id, with_replaced(reference, {{from, to}}));
  return desk.check({task_id}).output;
}

TEST(Advice, OnAnEarlyReturnNamesTheBarrierAndNotTheLoads) {
  EXPECT_THAT(check_edited("histogram/per_block",
                           "  const std::size_t chunks =", "if (thread >= n) return;\nconst std::size_t chunks ="),
              AllOf(HasSubstr("[wrong_result]"),
                    HasSubstr("note: some threads of a block returned before this barrier"), Not(HasSubstr("width"))));
}

TEST(Advice, CallsNoScanInclusiveThatIsOnlySoAtOneElement) {
  EXPECT_THAT(check_edited("scan/blelloch", "parents < leaves;", "parents < leaves / 2;"),
              AllOf(HasSubstr("[wrong_result]"), Not(HasSubstr("inclusive"))));
}

/// One build shows the two hangs, and the printing of values.
constexpr const char* program = R"(#include <cstring>
#include <spanlab/assignment.cuh>
using namespace spanlab;
__global__ void store(int* out, int n) {
  const long i = long{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}
__global__ void show() {
  using Range = ops::Interval;
  print("tile", 7, (std::uint64_t{5} << 32) | 9, Range{});
  print("join", Range::combine((std::uint64_t{1} << 32) | 3, (std::uint64_t{5} << 32) | 9), Range{});
  print("none", Range::identity, Range{});
  print("zero", 0, Range{});
  print("map", (std::uint64_t{7} << 32) | 3, ops::Affine{});
  print("map", 0x70003, ops::Affine32{});
  print("most", 2.5F, ops::Max{});
  print("sum", 4'000'000'000, ops::Add{});
}
int main(int, char** arguments) {
  int* out = nullptr;
  cudaMalloc(&out, 1024);
  if (std::strcmp(arguments[1], "print") == 0) show<<<1, 1>>>();
  if (std::strcmp(arguments[1], "grid") == 0) store<<<0x7fffffff, 256>>>(out, 256);
  while (std::strcmp(arguments[1], "loop") == 0) store<<<64, 256>>>(out, 256);
  cudaDeviceSynchronize();
}
)";

std::string run_program(const std::string& text, const std::string& argument) {
  // The file lies in the cache, so that it always has the same path and the tests share its build.
  const std::filesystem::path folder = caching_builder().cache().stage({{"it.cu", text}});
  const std::string headers = build::find_kit().include();
  return run_spanlab({"run", "it.cu", "-I", headers, "--step-limit", "2^21", "--", argument}, folder).output;
}

TEST(Advice, OnAHangBlamesTheHostsLoopOrTheGridIfTheyTookTheSteps) {
  EXPECT_THAT(run_program(program, "loop"),
              AllOf(HasSubstr("it.cu:24: error: the launches together"), HasSubstr("host code stops launching")));
  EXPECT_THAT(run_program(program, "grid"),
              AllOf(HasSubstr("it.cu:23: error: the grid "), HasSubstr("2147483647 blocks"), Not(HasSubstr("loop"))));
}

TEST(Print, ShowsTheValuesOfEveryKindOfOperator) {
  EXPECT_THAT(with_replaced(run_program(program, "print"), {{"block 0, thread 0: ", "* "}}),
              ::testing::StartsWith("* tile[7] = elements 4..7\n* join = bad join of ..1 and 4..\n* none = identity\n"
                                    "* zero = 0, which is no range\n* map = x -> 3 x + 7\n* map = x -> 3 x + 7\n"
                                    "* most = 2.5\n* sum = 4000000000\n"));
}

TEST(Advice, SaysHowToDeclareDynamicSharedMemoryInATemplate) {
  const std::string text =
      "template <class T> __global__ void k(T* p) {\n  extern __shared__ T temp[];\n  *p = *temp;\n}\n"
      "int main() { k<int><<<1, 1, 4>>>(0); k<float><<<1, 1, 4>>>(0); }\n";
  EXPECT_THAT(run_program(text, ""), AllOf(HasSubstr("it.cu:2: error: "), HasSubstr("T* temp = reinterpret_cast<T*>"),
                                           Not(HasSubstr("host variable"))));
}

TEST(Editor, ClangdUnderstandsATaskInTheHandout) {
  const std::optional<std::filesystem::path> clangd = find_program("clangd");
  if (!clangd) GTEST_SKIP() << "no clangd";
  const TempFolder folder;
  const process::Exit written = run_spanlab({"handout", "scan", "--out", "copy"}, folder.path());
  ASSERT_TRUE(written.succeeded()) << written.errors;
  const std::filesystem::path copy = folder.path() / "copy";
  EXPECT_THAT(read_file(copy / ".vscode/tasks.json"), HasSubstr("--watch"));
  // The student's first run makes this link.
  std::filesystem::create_directories(copy / "build/default");
  std::filesystem::copy_symlink(build::find_kit().prefix / "cuda-include", copy / "build/default/cuda-include");
  const auto log_for = [&](const std::string& text) {
    write_file(copy / "assignments/scan/single_pass.cuh", text);
    return process::run({.program = *clangd,
                         .arguments = {"--check=assignments/scan/single_pass.cuh", "--check-lines=1"},
                         .folder = copy,
                         .inherit_environment = true,
                         .limits = process::limits::none})
        .errors;
  };
  const std::string reference = read_file(kit_course().folder / "solutions/scan/single_pass.cuh");
  EXPECT_THAT(log_for(reference), HasSubstr("All checks completed, 0 errors"));
  EXPECT_THAT(log_for(with_replaced(reference, {{"threadIdx.x", "threadIdx.w"}})), HasSubstr("no_member"));
}

}  // namespace
}  // namespace spanlab::cli::testing
