#pragma once

// The system may refuse a thread at any time, which must never end the process.

#include <optional>
#include <system_error>
#include <thread>

namespace ga {

inline constexpr const char* kNoThread =
    "the system allows the process no further thread. Raise its limit (ulimit -u, or the container's for pids)";

/// Not joinable if the system has refused.
template <class Body>
std::thread tryThread(Body body) {
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error&) {
    return {};
  }
}

/// How many more threads the process can have, if a limit is low enough to matter. It may stop counting at `enough`.
std::optional<int> countThreadsLeft(int enough);

}  // namespace ga
