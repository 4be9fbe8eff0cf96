#include "green/stack_pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>

#include "core/platform.h"

namespace ga {
namespace {

/// Pages have 4 KiB on x86-64, 16 KiB on Apple's chips, and up to 64 KiB on other arm64 systems.
const size_t kPageBytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));

size_t wholePages(size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes; }

#if defined(GA_LINUX)
/// MADV_GUARD_INSTALL, of Linux 6.13. Unlike mprotect it does not split the mapping.
bool markAsGuard(std::byte* start) {
  constexpr int kGuardInstall = 102;
  // An emulator may report success for advice that it ignores, so the kernel is made to read the page.
  static const bool works = madvise(start, StackPool::guardBytes(), kGuardInstall) == 0 &&
                            access(reinterpret_cast<const char*>(start), F_OK) != 0 && errno == EFAULT;
  return works && madvise(start, StackPool::guardBytes(), kGuardInstall) == 0;
}

/// Each stack then takes two of the process's mappings, and nothing else works once those are used up.
size_t mostProtectedStacks() {
  constexpr size_t kDefaultMappings = 65530;
  size_t mappings = kDefaultMappings;
  std::ifstream("/proc/sys/vm/max_map_count") >> mappings;
  return mappings * 2 / 5;
}

/// A huge page would make every stack in it resident.
void refuseHugePages(std::span<std::byte> memory) { madvise(memory.data(), memory.size(), MADV_NOHUGEPAGE); }
constexpr int kDropPages = MADV_DONTNEED;
#else
bool markAsGuard(std::byte* /*start*/) { return false; }
size_t mostProtectedStacks() { return SIZE_MAX; }
void refuseHugePages(std::span<std::byte> /*memory*/) {}
constexpr int kDropPages = MADV_FREE;
#endif

}  // namespace

size_t StackPool::guardBytes() { return wholePages(size_t{32} * 1024); }

StackPool::StackPool(size_t size, size_t most)
    : size_(wholePages(size)),
      // A stack takes one page at least, and they should leave memory for the tasks' data.
      most_(most > 0 ? most : static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) / 3) {}

StackPool::~StackPool() {
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

std::span<std::byte> StackPool::take(bool mayUseReserve) {
  const Guard guard(mutex_);
  if ((taken_ >= most_ && !mayUseReserve) || (free_.empty() && !grow())) return {};
  setTaken(taken_ + 1);
  std::byte* const stack = free_.back();
  free_.pop_back();
  return {stack, size_};
}

void StackPool::give(std::span<std::byte> stack) {
  madvise(stack.data(), stack.size(), kDropPages);
  const Guard guard(mutex_);
  setTaken(taken_ - 1);
  free_.push_back(stack.data());
}

void StackPool::setTaken(size_t taken) {
  constexpr size_t kFew = 1024;
  taken_ = taken;
  const bool scarce = taken + std::min(most_ / 2, kFew) > most_;
  if (scarce != isScarce()) scarce_.store(scarce);
}

bool StackPool::grow() {
  constexpr size_t kMostBytesAtOnce = size_t{64} * 1024 * 1024;
  const size_t stride = guardBytes() + size_;
  const size_t count = std::clamp<size_t>(taken_, 1, std::max<size_t>(kMostBytesAtOnce / stride, 1));
  void* const start =
      mmap(nullptr, count * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return false;
  const std::span<std::byte> mapping = mappings_.emplace_back(static_cast<std::byte*>(start), count * stride);
  refuseHugePages(mapping);
  for (size_t i = 0; i < count; ++i) {
    std::byte* const guard = &mapping[i * stride];
    if (!markAsGuard(guard)) {
      static const size_t mostProtected = mostProtectedStacks();
      most_ = std::min(most_, mostProtected);
      if (mprotect(guard, guardBytes(), PROT_NONE) != 0) break;
    }
    free_.push_back(guard + guardBytes());
  }
  return !free_.empty();
}

}  // namespace ga
