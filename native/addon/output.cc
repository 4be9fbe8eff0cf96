#include "addon/output.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "core/lock.h"

namespace ga {

int writeWhole(int descriptor, std::span<const std::byte> bytes, const std::function<bool()>& givesUp) {
  constexpr int kLookForTerminationMs = 100;
  // One for all descriptors, since two may be the same pipe. Never destroyed: threads may outlive static destructors.
  static auto* const mutex = new Mutex;
  const Guard guard(*mutex);
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      if (poll(&room, 1, kLookForTerminationMs) == 0 && givesUp()) return 0;
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace ga
