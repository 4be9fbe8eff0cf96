#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include "core/cpu.h"
#include "core/sanitizer.h"

namespace ga {

/// One thread's free blocks of one size. It keeps no more than it has allocated, or a thread that only
/// deletes would hoard what it never uses.
class SpareBlocks {
 public:
  SpareBlocks() : nextKind_(std::exchange(kindsOfThisThread(), this)) {}
  ~SpareBlocks() {
    release();
    unearned_ = 0;
  }

  /// For a thread that may now sleep for long.
  static void releaseAllOfThisThread() {
    for (SpareBlocks* kind = kindsOfThisThread(); kind; kind = kind->nextKind_) kind->release();
  }

  void* take(size_t size) {
    if (!first_) {
      if (unearned_ > 0) {
        --unearned_;
        ++room_;
      }
      return ::operator new(size);
    }
    ++room_;
    Block* const block = std::exchange(first_, first_->next);
    // Another core has used it last.
    if (first_) prefetchForWriting(first_, size);
    return block;
  }

  void give(void* memory) {
    if (room_ == 0) {
      ::operator delete(memory);
      return;
    }
    --room_;
    first_ = new (memory) Block{first_};
  }

 private:
  struct Block {
    Block* next;
  };

  /// A sanitizer has to see every block freed.
  static constexpr size_t kMost = kSanitized ? 0 : 4096;

  static SpareBlocks*& kindsOfThisThread() {
    static thread_local SpareBlocks* first = nullptr;
    return first;
  }

  void release() {
    while (first_) ::operator delete(std::exchange(first_, first_->next));
    room_ = 0;
    unearned_ = kMost;
  }

  Block* first_ = nullptr;
  size_t room_ = 0;
  /// The room that allocating can still add.
  size_t unearned_ = kMost;
  SpareBlocks* const nextKind_;
};

/// A base that keeps the memory of a deleted T for the next T of the same thread. With a thousand
/// tasks in flight, malloc's own cache is too small, and its slow path costs as much as a task.
template <class T>
class Recycled {
 public:
  static void* operator new(size_t size) { return ofThisThread().take(size); }
  static void operator delete(void* memory) { ofThisThread().give(memory); }

 private:
  friend T;
  Recycled() = default;

  static SpareBlocks& ofThisThread() {
    static thread_local SpareBlocks spares;
    return spares;
  }
};

}  // namespace ga
