#include "core/thread_limit.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "core/lock.h"

namespace ga {
namespace {

bool hasLowLimit() {
  // Room for the most lanes and the most workers that there can be.
  constexpr unsigned long kAmple = 2048;
  rlimit limit{};
  if (getrlimit(RLIMIT_NPROC, &limit) == 0 && limit.rlim_cur < kAmple) return true;
  return std::ranges::any_of(std::array{"/sys/fs/cgroup/pids.max", "/sys/fs/cgroup/pids/pids.max"}, [](auto path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path, "re"), std::fclose);
    std::array<char, 32> text{};
    if (!file || !std::fgets(text.data(), text.size(), file.get())) return false;
    const unsigned long most = std::strtoul(text.data(), nullptr, 10);
    return most > 0 && most < kAmple;
  });
}

}  // namespace

std::optional<int> countThreadsLeft(int enough) {
  if (!hasLowLimit()) return {};
  Mutex gate;
  std::vector<std::thread> threads;
  {
    const Guard closed(gate);
    while (std::ssize(threads) < enough) {
      std::thread thread = tryThread([&gate] { const Guard passing(gate); });
      if (!thread.joinable()) break;
      threads.push_back(std::move(thread));
    }
  }
  for (std::thread& thread : threads) thread.join();
  return static_cast<int>(threads.size());
}

}  // namespace ga
