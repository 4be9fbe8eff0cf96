#include "core/thread_limit.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "core/lock.h"

namespace ga {
namespace {

/// Room for the most lanes and the most workers that there can be.
constexpr int kAmple = 2048;

/// 0 if the file has none.
int64_t readNumber(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::array<char, 32> text{};
  return file && std::fgets(text.data(), text.size(), file.get()) ? std::strtoll(text.data(), nullptr, 10) : 0;
}

std::optional<int> countLeftInGroup() {
  for (const std::string folder : {"/sys/fs/cgroup/", "/sys/fs/cgroup/pids/"}) {
    const int64_t most = readNumber(folder + "pids.max");
    if (most > 0 && most < kAmple) return static_cast<int>(most - readNumber(folder + "pids.current"));
  }
  return {};
}

/// Nothing says how many a user has, so it finds out by starting them.
int countStartable(int enough) {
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

}  // namespace

std::optional<int> countThreadsLeft(int enough) {
  const std::optional<int> inGroup = countLeftInGroup();
  rlimit limit{};
  if (getrlimit(RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur >= kAmple) return inGroup;
  return countStartable(std::min(enough, inGroup.value_or(enough)));
}

}  // namespace ga
