#pragma once

#include <cstddef>

// qemu-user 7 enters an x86-64 signal handler with a misaligned stack.
#if defined(__x86_64__)
#define GA_SIGNAL_HANDLER [[gnu::force_align_arg_pointer]]
#else
#define GA_SIGNAL_HANDLER
#endif

namespace ga {

/// Fields that different threads write are kept this far apart.
inline constexpr size_t kCacheLine = 64;

inline void prefetchForWriting(const void* memory, size_t size) {
  for (size_t offset = 0; offset < size + kCacheLine - 1; offset += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(memory) + offset, 1);
  }
}

/// One step of a busy wait.
inline void cpuRelax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  // `yield` does nothing on most arm64 cores; `isb` takes about as long as x86's `pause`.
  __asm__ volatile("isb" ::: "memory");
#endif
}

}  // namespace ga
