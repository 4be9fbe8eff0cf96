#pragma once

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
  Message() = default;

  explicit Message(std::span<const std::byte> bytes, Attachments&& attachments = {}) {
    if (bytes.size() > inline_.size() || !attachments.empty()) {
      bulk_ = makeRef<Bulk>(bytes, std::move(attachments));
    } else if (!bytes.empty()) {
      std::memcpy(inline_.data(), bytes.data(), bytes.size());
      inlineSize_ = static_cast<uint8_t>(bytes.size());
    }
  }

  static Message ofText(std::string_view text) { return Message(std::as_bytes(std::span(text))); }

  std::span<const std::byte> bytes() const {
    return bulk_ ? std::span<const std::byte>(bulk_->bytes) : std::span(inline_).first(inlineSize_);
  }

  std::span<const Ref<Shared>> attachments() const {
    return bulk_ ? std::span<const Ref<Shared>>(bulk_->attachments) : std::span<const Ref<Shared>>();
  }

 private:
  struct Bulk final : Shared {
    Bulk(std::span<const std::byte> from, Attachments&& attached)
        : bytes(from.begin(), from.end()), attachments(std::move(attached)) {}
    const std::vector<std::byte> bytes;
    const Attachments attachments;
  };

  static constexpr size_t kInlineBytes = 31;

  Ref<Bulk> bulk_;
  uint8_t inlineSize_ = 0;
  std::array<std::byte, kInlineBytes> inline_{};
};

}  // namespace ga
