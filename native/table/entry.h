#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "core/message.h"
#include "core/weight.h"
#include "table/key.h"

namespace ga {

/// A value of a table that is no number. It never changes, so readers share it.
struct Box final : Shared {
  explicit Box(Message&& encoded) : message(std::move(encoded)) {}
  const Message message;
};

struct Value {
  /// A box is the same only as itself.
  bool operator==(const Value& other) const {
    return box.get() == other.box.get() && std::bit_cast<uint64_t>(number) == std::bit_cast<uint64_t>(other.number);
  }

  double number = 0;
  Ref<Box> box{};
};

/// One place of a table, in half a cache line. With a short key and a number it needs no other memory.
class alignas(32) Entry {
 public:
  Entry() = default;
  Entry(uint32_t hash, const Key& key) {
    std::byte* into = fields_.key.data();
    if (key.bytes.size() > kLongestInline) {
      into = new std::byte[key.bytes.size()];
      const Outside outside{into, key.bytes.size()};
      std::memcpy(fields_.key.data(), &outside, sizeof outside);
    }
    std::ranges::copy(key.bytes, into);
    fields_.hash = hash;
    fields_.keyKind = key.kind;
    fields_.keySize = static_cast<uint8_t>(std::min(key.bytes.size(), kLongestInline + 1));
    fields_.holds = Holds::Number;
  }
  Entry(Entry&& other) noexcept : fields_(std::exchange(other.fields_, {})) {}
  Entry& operator=(Entry&& other) noexcept {
    std::swap(fields_, other.fields_);
    return *this;
  }
  ~Entry() {
    if (hasLongKey()) delete[] key().bytes.data();
    if (isBoxed()) box()->release();
  }

  bool isVacant() const { return fields_.holds == Holds::Nothing; }
  bool isBoxed() const { return fields_.holds == Holds::Box; }
  uint32_t hash() const { return fields_.hash; }

  Key key() const {
    Outside bytes{fields_.key.data(), fields_.keySize};
    if (hasLongKey()) std::memcpy(&bytes, fields_.key.data(), sizeof bytes);
    return {fields_.keyKind, {bytes.start, bytes.size}};
  }
  bool isFor(uint32_t hash, const Key& wanted) const {
    if (hash != fields_.hash || wanted.kind != fields_.keyKind) return false;
    const std::span<const std::byte> own = key().bytes;
    return own.size() == wanted.bytes.size() && std::memcmp(own.data(), wanted.bytes.data(), own.size()) == 0;
  }

  double number() const { return std::bit_cast<double>(fields_.value); }
  Value value() const { return isBoxed() ? Value{0, Ref<Box>(box())} : Value{number()}; }
  /// Returns the former value.
  Value exchange(Value&& value) {
    Value former = isBoxed() ? Value{0, Ref<Box>::adopt(box())} : Value{number()};
    fields_.holds = value.box ? Holds::Box : Holds::Number;
    fields_.value = value.box ? std::bit_cast<uint64_t>(value.box.leak()) : std::bit_cast<uint64_t>(value.number);
    return former;
  }

  /// About how much memory it has outside the table, other than what has a Weight of its own.
  size_t bytesOutside() const {
    constexpr size_t kForAllocation = 16;
    constexpr size_t kForBulk = 256;
    const size_t ofKey = hasLongKey() ? key().bytes.size() + kForAllocation : 0;
    if (!isBoxed()) return ofKey;
    return ofKey + sizeof(Box) + kForAllocation +
           (box()->message.bytes().size() > Message::kInlineBytes ? kForBulk : 0);
  }

 private:
  /// What stands in the place of a long key.
  struct Outside {
    const std::byte* start;
    size_t size;
  };

  static constexpr size_t kLongestInline = 18;
  enum class Holds : uint8_t { Nothing, Number, Box };
  struct Fields {
    uint32_t hash;
    Holds holds : 4;
    Key::Kind keyKind : 4;
    /// One more than kLongestInline says that `key` has the span of a copy.
    uint8_t keySize;
    std::array<std::byte, kLongestInline> key;
    uint64_t value;
  };

  bool hasLongKey() const { return fields_.keySize > kLongestInline; }
  Box* box() const { return std::bit_cast<Box*>(fields_.value); }

  Fields fields_{};
};
static_assert(sizeof(Entry) == alignof(Entry));

}  // namespace ga
