#pragma once

#include <node_api.h>

#include <array>
#include <cmath>
#include <limits>
#include <memory>

#include "addon/mailbox.h"
#include "table/key.h"

namespace ga {

/// A JavaScript key in the one form that all keys have which a Map would take for the same.
class KeyArgument {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only what is copied in is read.
  KeyArgument(napi_env env, napi_value value, KeyType type, size_t length) {
    if (type == KeyType::Number) {
      napi_get_value_double(env, value, &number_);
      number_ = std::isnan(number_) ? std::numeric_limits<double>::quiet_NaN() : number_ + 0.0;  // Nor is there a -0.
      key_ = {Key::Kind::Number, std::as_bytes(std::span(&number_, 1))};
      return;
    }
    // Node ends the text with a zero.
    if (length >= short_.size()) long_.reset(new char16_t[length + 1]);
    const std::span units(long_ ? long_.get() : short_.data(), length);
    napi_get_value_string_utf16(env, value, units.data(), length + 1, nullptr);
    unsigned all = 0;
    for (const char16_t unit : units) all |= unit;
    const std::span bytes = std::as_writable_bytes(units);
    if (all > UINT8_MAX) {
      key_ = {Key::Kind::Utf16, bytes};
      return;
    }
    for (size_t i = 0; i < length; ++i) bytes[i] = static_cast<std::byte>(units[i]);
    key_ = {type == KeyType::BigInt ? Key::Kind::BigInt : Key::Kind::Latin1, bytes.first(length)};
  }
  KeyArgument(const KeyArgument&) = delete;
  KeyArgument& operator=(const KeyArgument&) = delete;

  const Key& key() const { return key_; }

 private:
  Key key_;
  double number_ = 0;
  std::unique_ptr<char16_t[]> long_;
  std::array<char16_t, 256> short_;
};

}  // namespace ga
