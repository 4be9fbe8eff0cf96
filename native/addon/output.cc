#include "addon/output.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <mutex>

#include "core/durations.h"

namespace ga {
namespace {

struct Outlet {
  std::timed_mutex* mutex;
  /// A write could wait for a reader in the kernel, where nothing would end it.
  bool mayHang;
};

/// Standard output and error have one lock if they lead to the same place.
Outlet outletOf(int descriptor) {
  // Never destroyed: threads may outlive static destructors.
  static auto* const mutexes = new std::array<std::timed_mutex, 2>;
  struct stat own{};
  struct stat output{};
  fstat(descriptor, &own);
  if (descriptor != STDOUT_FILENO) fstat(STDOUT_FILENO, &output);
  const bool isOutput = descriptor == STDOUT_FILENO || (own.st_dev == output.st_dev && own.st_ino == output.st_ino);
  return {&(*mutexes)[isOutput ? 0 : 1], !S_ISREG(own.st_mode) && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0};
}

}  // namespace

int writeWhole(int descriptor, std::span<const std::byte> bytes, const std::function<bool()>& givesUp) {
  const auto [mutex, mayHang] = outletOf(descriptor);
  // Node stops one thread at a time, and may begin with one that waits here.
  std::unique_lock turn(*mutex, std::try_to_lock);
  while (!turn && !turn.try_lock_until(std::chrono::system_clock::now() + kTerminationCheck)) {
    if (givesUp()) return 0;
  }
  for (bool needsRoom = mayHang; !bytes.empty();) {
    pollfd room{descriptor, POLLOUT, 0};
    while (needsRoom && poll(&room, 1, 0) == 0) {
      if (givesUp()) return 0;
      poll(&room, 1, kTerminationCheck / 1ms);
    }
    const ssize_t written =
        write(descriptor, bytes.data(), mayHang ? std::min<size_t>(bytes.size(), PIPE_BUF) : bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return errno;
    needsRoom = mayHang || written < 0;
    if (written > 0) bytes = bytes.subspan(static_cast<size_t>(written));
  }
  return 0;
}

}  // namespace ga
