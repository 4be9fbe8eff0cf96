#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace ga {

/// Something that a task waits for, as a snapshot shows it. With no tasks and no object it comes from outside.
struct Wait {
  std::string text{};
  /// It ends once all of these have gone on.
  std::vector<uint64_t> tasks{};
  /// Or it is up to any other task that holds the channel or Completer with this number.
  uint64_t object = 0;
  /// Those that wait on the same side of a channel are no help to each other.
  bool sends = false;

  static Wait onChannel(uint64_t number, bool sends) {
    return {(sends ? "room in Channel " : "a value from Channel ") + std::to_string(number), {}, number, sends};
  }
};

using Waits = std::vector<Wait>;

/// By which people can tell channels, Completers and AsyncValues apart.
inline uint64_t nextObjectNumber() {
  static std::atomic<uint64_t> last{0};
  return last.fetch_add(1) + 1;
}

}  // namespace ga
