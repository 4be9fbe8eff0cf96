#pragma once

// Conversions for the calls that take ordinary arguments. Only lib/ makes those calls, and it has
// checked the types.

#include <napi.h>

#include <cstdint>
#include <string>

namespace ga {

inline int32_t toInt(Napi::Value value) { return value.As<Napi::Number>().Int32Value(); }
inline double toDouble(Napi::Value value) { return value.As<Napi::Number>().DoubleValue(); }
inline std::string toText(Napi::Value value) { return value.As<Napi::String>(); }

template <class T>
Napi::Value number(const Napi::CallbackInfo& info, T value) {
  return Napi::Number::New(info.Env(), static_cast<double>(value));
}

inline Napi::Value boolean(const Napi::CallbackInfo& info, bool value) { return Napi::Boolean::New(info.Env(), value); }

inline Napi::Value text(const Napi::CallbackInfo& info, const std::string& value) {
  return Napi::String::New(info.Env(), value);
}

template <class Items, class Convert>
Napi::Array array(const Napi::CallbackInfo& info, const Items& items, Convert convert) {
  auto result = Napi::Array::New(info.Env());
  for (const auto& item : items) result.Set(result.Length(), convert(item));
  return result;
}

}  // namespace ga
