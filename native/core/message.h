#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "core/ref.h"

namespace ga {

/// What travels with a message by reference: buffers, arenas, groups.
using Attachments = std::vector<Ref<Shared>>;

/// An encoded value. The core never looks inside. It is immutable, so copies share their bulk.
class Message {
 public:
  /// What does not fit into the message itself.
  struct Bulk : Shared {
    std::span<const std::byte> bytes;
    Attachments attachments;
  };

  Message() = default;

  explicit Message(std::span<const std::byte> bytes, Attachments&& attachments = {}) {
    if (bytes.size() > inline_.size() || !attachments.empty()) {
      bulk_ = makeBulk(bytes);
      bulk_->attachments = std::move(attachments);
    } else if (!bytes.empty()) {
      std::memcpy(inline_.data(), bytes.data(), bytes.size());
      inlineSize_ = static_cast<uint8_t>(bytes.size());
    }
  }

  static constexpr size_t kInlineBytes = 31;

  /// For an empty message. `write` is given room for kInlineBytes, and returns how many it has used.
  template <class Write>
  void writeInline(Write write) {
    inlineSize_ = static_cast<uint8_t>(write(inline_.data()));
  }

  static Message ofText(std::string_view text) { return Message(std::as_bytes(std::span(text))); }

  std::span<const std::byte> bytes() const { return bulk_ ? bulk_->bytes : std::span(inline_).first(inlineSize_); }

  bool isEmpty() const { return !bulk_ && inlineSize_ == 0; }

  std::string_view text() const { return {reinterpret_cast<const char*>(bytes().data()), bytes().size()}; }

  std::span<const Ref<Shared>> attachments() const {
    return bulk_ ? std::span<const Ref<Shared>>(bulk_->attachments) : std::span<const Ref<Shared>>();
  }
  bool connectsTasks() const {
    return std::ranges::any_of(attachments(), [](const Ref<Shared>& each) { return each->connectsTasks(); });
  }

 private:
  [[gnu::noinline]] static Ref<Bulk> makeBulk(std::span<const std::byte> bytes);

  Ref<Bulk> bulk_;
  std::array<std::byte, kInlineBytes> inline_{};
  uint8_t inlineSize_ = 0;
};

}  // namespace ga
