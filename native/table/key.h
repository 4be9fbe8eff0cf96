#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace ga {

/// Two keys are the same if their kinds and their bytes are.
struct Key {
  enum class Kind : uint8_t { Latin1, Utf16, Number, BigInt };

  Kind kind = Kind::Latin1;
  std::span<const std::byte> bytes;
};

/// Keys come from outside, so which of them collide depends on numbers that each table draws at random. That also
/// keeps the order of one table from filling another unevenly.
class KeyHash {
 public:
  KeyHash();

  uint64_t operator()(const Key& key) const {
    constexpr size_t kWord = sizeof(uint64_t);
    const std::byte* at = key.bytes.data();
    size_t left = key.bytes.size();
    uint64_t state = fold(left ^ start_, scale_) + static_cast<uint64_t>(key.kind);
    for (; left > 2 * kWord; at += 2 * kWord, left -= 2 * kWord) {
      state = fold(read<uint64_t>(at) ^ mask_, read<uint64_t>(at + kWord) ^ state);
    }
    // The two halves of the rest may overlap.
    uint64_t first = 0;
    uint64_t last = 0;
    if (left >= kWord) {
      first = read<uint64_t>(at);
      last = read<uint64_t>(at + left - kWord);
    } else if (left >= sizeof(uint32_t)) {
      first = read<uint32_t>(at);
      last = read<uint32_t>(at + left - sizeof(uint32_t));
    } else if (left > 0) {
      first = read<uint8_t>(at) | uint64_t{read<uint8_t>(at + left / 2)} << 8U;
      last = read<uint8_t>(at + left - 1);
    }
    return fold(fold(first ^ mask_, last ^ state), scale_);
  }

 private:
  template <class T>
  static T read(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
  }
  static uint64_t fold(uint64_t a, uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  }

  uint64_t start_;
  uint64_t mask_;
  uint64_t scale_;
};

}  // namespace ga
