#pragma once

namespace ga {

template <class T>
struct Link {
  T* previous = nullptr;
  T* next = nullptr;
};

/// An intrusive doubly linked list. It owns nothing and takes no lock.
template <class T, Link<T> T::* kLink>
class List {
 public:
  bool empty() const { return front_ == nullptr; }
  T* front() const { return front_; }
  T* back() const { return back_; }
  static T* next(const T& item) { return (item.*kLink).next; }

  void pushBack(T& item) {
    item.*kLink = {back_, nullptr};
    (back_ ? (back_->*kLink).next : front_) = &item;
    back_ = &item;
  }

  void pushFront(T& item) {
    item.*kLink = {nullptr, front_};
    (front_ ? (front_->*kLink).previous : back_) = &item;
    front_ = &item;
  }

  void remove(T& item) {
    const Link<T> link = item.*kLink;
    (link.previous ? (link.previous->*kLink).next : front_) = link.next;
    (link.next ? (link.next->*kLink).previous : back_) = link.previous;
  }

 private:
  T* front_ = nullptr;
  T* back_ = nullptr;
};

}  // namespace ga
