#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "core/cpu.h"
#include "core/sanitizer.h"

namespace ga {

/// A base that keeps the memory of a deleted T for the next T of the same thread. With a thousand
/// tasks in flight, malloc's own cache is too small, and its slow path costs as much as a task.
template <class T>
class Recycled {
 public:
  static void* operator new(size_t size) {
    Spares& spares = ofThisThread();
    if (!spares.first) return ::operator new(size);
    ++spares.room;
    Block* const block = std::exchange(spares.first, spares.first->next);
    // Another core has used it last.
    if (spares.first) prefetchForWriting(spares.first, sizeof(T));
    return block;
  }

  static void operator delete(void* memory) {
    Spares& spares = ofThisThread();
    if (spares.room == 0) {
      ::operator delete(memory);
      return;
    }
    --spares.room;
    spares.first = new (memory) Block{spares.first};
  }

 private:
  friend T;
  Recycled() = default;

  struct Block {
    Block* next;
  };

  struct Spares {
    ~Spares() {
      room = 0;
      while (first) ::operator delete(std::exchange(first, first->next));
    }

    Block* first = nullptr;
    /// A sanitizer has to see every block freed.
    size_t room = kSanitized ? 0 : 4096;
  };

  static Spares& ofThisThread() {
    static thread_local Spares spares;
    return spares;
  }
};

}  // namespace ga
