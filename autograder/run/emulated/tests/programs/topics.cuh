/// @file
/// Lets one program, built once, serve many tests: its argument names the function to run.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

struct Topic {
  const char* name;
  void (*run)();
};
#define TOPIC(function) \
  Topic { #function, function }

inline int run_topic(int argc, char** argv, std::initializer_list<Topic> topics) {
  for (const Topic& topic : topics) {
    if (argc < 2 || std::strcmp(argv[1], topic.name) != 0) continue;
    topic.run();
    return 0;
  }
  std::puts("no such topic");
  return 2;
}

inline void require(bool holds, const char* condition, int line) {
  if (holds) return;
  std::printf("line %d: %s is false\n", line, condition);
  std::exit(1);
}
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CHECK(call) REQUIRE((call) == cudaSuccess)

inline int* zeroed(int count) {
  int* buffer = nullptr;
  CHECK(cudaMalloc(&buffer, count * sizeof(int)));
  CHECK(cudaMemset(buffer, 0, count * sizeof(int)));
  CHECK(cudaDeviceSynchronize());
  return buffer;
}

inline int fetch(const int* device) {
  int value = 0;
  CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

inline cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}
