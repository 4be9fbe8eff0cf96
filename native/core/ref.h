#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <utility>

namespace ga {

/// An object with an intrusive reference count, which starts at one.
class Shared {
 public:
  Shared() = default;
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  virtual ~Shared() = default;

  // Relaxed: the caller's own reference already orders this with the deletion.
  void retain() const { refs_.fetch_add(1, std::memory_order_relaxed); }

  /// For an object that no other thread has seen yet.
  void retainUnshared() const { refs_.store(refs_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

  void release() const {
    // The first look is relaxed because it only decides whether to take the second.
    if ((refs_.load(std::memory_order_relaxed) == 1 && isUnique()) || refs_.fetch_sub(1) == 1) destroy();
  }

  /// Of a channel or a Completer, which whoever holds it can end a wait on. Otherwise 0.
  virtual uint64_t objectNumber() const { return 0; }

  /// Whoever holds it can wait for another holder, or keep one waiting.
  virtual bool connectsTasks() const { return objectNumber() != 0; }

  bool isUnique() const { return refs_.load() == 1; }

 private:
  [[gnu::noinline]] void destroy() const { delete this; }

  mutable std::atomic<uint32_t> refs_{1};
};

template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <std::derived_from<T> U>
  Ref(Ref<U> other) : object_(other.leak()) {}
  ~Ref() {
    if (object_) object_->release();
  }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  /// Takes over a reference that `leak` gave up.
  static Ref adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  T* leak() { return std::exchange(object_, nullptr); }
  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Args>
Ref<T> makeRef(Args&&... args) {
  return Ref<T>::adopt(new T(std::forward<Args>(args)...));
}

}  // namespace ga
