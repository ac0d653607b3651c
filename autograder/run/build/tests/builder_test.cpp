#include "run/build/builder.hpp"

#include <gmock/gmock.h>

#include <future>

#include "run/build/diagnostics.hpp"
#include "support/files.hpp"
#include "support/process/child.hpp"

namespace spanlab::build {
namespace {

namespace fs = std::filesystem;
using observers::Finding;
using observers::Kind;
using testing::HasSubstr;

/// Sources and cache alike have spaces in their paths.
class BuilderTest : public testing::Test {
 protected:
  fs::path write(const std::string& name, const std::string& text) const {
    write_file(folder / name, text);
    return folder / name;
  }

  static int status_of(const Build& build) { return process::run({.program = build.output}).code; }

  /// Returns the first finding of a CUDA file that must not build.
  Finding first_error(const std::string& text) const {
    const Build build = builder.for_emulator({{write("task.cu", text)}}, DebugPtx::not_wanted);
    EXPECT_FALSE(build.succeeded());
    return build.findings.at(0);
  }

  TempFolder root;
  fs::path folder = fs::canonical(root.path()) / "my work";
  Builder builder{find_kit(), find_toolchain(), Cache(root.path() / "my cache")};
};

TEST_F(BuilderTest, BuildsAgainOnlyWhenAnIncludedFileOrAFlagChanges) {
  const fs::path header = write("value.h", "#define VALUE 1\n");
  Sources sources{.files = {write("main.cpp", "#include \"value.h\"\nint main() { return VALUE + MORE; }\n")},
                  .defines = {"MORE=0"}};
  const Build first = builder.for_host(sources, HostOutput::executable);
  EXPECT_EQ(status_of(first), 1);
  EXPECT_THAT(first.headers, testing::Contains(header));

  write("unrelated.h", "");
  const auto entries = [&] { return std::distance(fs::recursive_directory_iterator(builder.cache().folder()), {}); };
  const auto before = entries();
  const Build again = builder.for_host(sources, HostOutput::executable);
  EXPECT_EQ(again.output, first.output);
  EXPECT_EQ(again.headers, first.headers);
  EXPECT_EQ(entries(), before);

  write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(status_of(builder.for_host(sources, HostOutput::executable)), 2);
  sources.defines = {"MORE=5"};
  EXPECT_EQ(status_of(builder.for_host(sources, HostOutput::executable)), 7);
}

TEST_F(BuilderTest, ThreadsThatWantOneBuildAllGetIt) {
  const Sources sources{{write("main.cpp", "int main() { return 4; }\n")}};
  std::vector<std::future<Build>> builds(4);
  for (auto& build : builds) {
    build = std::async(std::launch::async, [&] { return builder.for_host(sources, HostOutput::executable); });
  }
  for (auto& build : builds) EXPECT_EQ(status_of(build.get()), 4);
}

TEST_F(BuilderTest, AMissingHeaderIsNotRemembered) {
  const Sources sources{{write("main.cpp", "\n#include \"late.h\"\nint main() {}\n")}};
  const Build failed = builder.for_host(sources, HostOutput::executable);
  ASSERT_EQ(failed.findings.size(), 1);
  EXPECT_EQ(failed.findings[0].locations.at(0).line, 2);
  write("late.h", "");
  EXPECT_TRUE(builder.for_host(sources, HostOutput::executable).succeeded());
}

TEST_F(BuilderTest, ACompileErrorHasItsFileAndLine) {
  const Finding error = first_error("__global__ void k(int* p) {\n  *p = missing;\n}\n");
  EXPECT_EQ(error.kind, Kind::compile);
  EXPECT_THAT(error.message, HasSubstr("missing"));
  EXPECT_EQ(error.locations.at(0).file, folder / "task.cu");
  EXPECT_EQ(error.locations.at(0).line, 2);
}

TEST_F(BuilderTest, TooMuchSharedMemoryIsFoundAtItsKernel) {
  const Finding error =
      first_error("\n__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }\n");
  EXPECT_THAT(error.message, HasSubstr("'k(int*)' uses too much shared data"));
  EXPECT_EQ(error.locations.at(0).line, 2);
}

TEST_F(BuilderTest, AFunctionThatIsNeverDefinedIsFoundAtItsCall) {
  const Finding error = first_error("void cudaHelper(int);\nint main() {\n  cudaHelper(1);\n}\n");
  EXPECT_EQ(error.kind, Kind::compile);
  EXPECT_THAT(error.message, HasSubstr("`cudaHelper(int)`"));
  EXPECT_EQ(error.locations.at(0).file, folder / "task.cu");
  EXPECT_EQ(error.locations.at(0).line, 3);
}

TEST_F(BuilderTest, DynamicParallelismIsRefusedByName) {
  const Finding error = first_error("__global__ void inner() {}\n__global__ void outer() { inner<<<1, 1>>>(); }\n");
  EXPECT_EQ(error.kind, Kind::unsupported);
  EXPECT_THAT(error.message, HasSubstr("dynamic parallelism"));
}

TEST_F(BuilderTest, AProgramForAGpuIsLinkedWithTheRealRuntime) {
  const fs::path file = write("main.cu", "int main() { return cudaGetErrorName(cudaErrorNotPermitted)[0]; }\n");
  const Build build = builder.for_gpu({{file}}, 80);
  ASSERT_TRUE(build.succeeded()) << build.log;
  EXPECT_EQ(status_of(build), 'c');
}

TEST(Diagnostics, AnErrorInALibraryIsPlacedAtTheUsersLine) {
  const std::vector<Finding> findings = parse_diagnostics(R"(/toolkit/scan.cuh(40): error: no operator "+" matches
          detected during:
            instantiation of "void inner(T) [with T=Pair]" at line 90 of /toolkit/outer.cuh
            instantiation of "void outer(T) [with T=Pair]" at line 7 of /my work/task.cu
/toolkit/scan.cuh(50): warning #177-D: variable "x" was declared but never referenced
/my work/main.cpp:12:3:   required from here
/toolkit/vector:300:5: error: static assertion failed
)",
                                                          {"/toolkit"});
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].locations.at(0).file, "/my work/task.cu");
  EXPECT_EQ(findings[0].locations.at(0).line, 7);
  EXPECT_EQ(findings[0].locations.at(1).line, 40);
  EXPECT_EQ(findings[1].locations.at(0).line, 12);
}

TEST(Cache, AnOverlayFindsWhatIsBelowAndAddsNothingToIt) {
  const TempFolder root;
  const Cache below(root.path() / "below");
  const Cache above = below.overlay(root.path() / "above");
  const auto shared = below.stage({{"a", "shared"}});
  write_file(below.note("key"), "headers");
  EXPECT_EQ(above.stage({{"a", "shared"}}), shared);
  EXPECT_EQ(read_file(above.note("key")), "headers");
  EXPECT_FALSE(below.find(above.stage({{"a", "private"}}).filename()));
}

TEST(Cache, EvictsTheOldestEntriesButNoneInUse) {
  const TempFolder root;
  const Cache cache(root.path(), 250'000);
  const auto entry = [&](char fill, int hours_old) {
    fs::path folder = cache.stage({{"file", std::string(100'000, fill)}});
    fs::last_write_time(folder, fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    return folder;
  };
  const fs::path oldest = entry('a', 9);
  const fs::path old = entry('b', 5);
  const fs::path fresh = entry('c', 0);
  cache.trim();
  EXPECT_FALSE(fs::exists(oldest));
  EXPECT_TRUE(fs::exists(old));
  Cache(root.path(), 1).trim();
  EXPECT_FALSE(fs::exists(old));
  EXPECT_TRUE(fs::exists(fresh));
}

}  // namespace
}  // namespace spanlab::build
