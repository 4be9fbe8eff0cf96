// onetbb THREADS: prints the nanoseconds that one task takes to run and wait for, in fib(30) with no cutoff.
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace {

/// Shared, which is faster than a context for each group.
tbb::task_group_context context;

int fib(int n) {
  if (n < 2) return n;
  int left = 0;
  tbb::task_group group(context);
  group.run([&] { left = fib(n - 1); });
  const int right = fib(n - 2);
  group.wait();
  return left + right;
}

}  // namespace

int main(int /*count*/, char** arguments) {
  constexpr int kTasks = 1346268;
  constexpr int kRounds = 10;
  tbb::task_arena arena(std::stoi(arguments[1]));
  arena.execute([] { return fib(30); });
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kRounds; ++i) {
    if (arena.execute([] { return fib(30); }) != 832040) return 1;
  }
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", time.count() / kTasks / kRounds);
}
