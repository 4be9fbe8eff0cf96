#pragma once

#include <cstddef>
#include <span>

namespace ga {

/// Memory for a green thread's stack, with an inaccessible page below it.
class Stack {
 public:
  /// Throws std::system_error if the system has no more mappings to give.
  explicit Stack(size_t size);
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack();

  std::span<std::byte> usable() const;

 private:
  std::span<std::byte> mapping_;
};

}  // namespace ga
