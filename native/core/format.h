#pragma once

// A message is a series of values, each a tag and what the tag calls for, and after them the regions of
// memory that its buffers and views refer to. It never leaves the process, so it has no version.
// lib/codec/ reads and writes all of it, and runner/ the part that native tasks can use.

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ref.h"

namespace ga {

/// A longer message has no bytes of its own, and is in its last attachment.
inline constexpr size_t kMostMessageBytes = size_t{64} * 1024;

/// An attachment that holds bytes.
class Memory : public Shared {
 public:
  virtual std::span<std::byte> bytes() = 0;
};

/// Shared with TypeScript.
enum class Tag : uint8_t {
  Undefined,
  Null,
  False,
  True,
  Int32,
  Float64,
  Latin1,
  Utf16,
  Utf8,  // Written only by native tasks.
  Int64,
  BigInt,  // One that does not fit 64 bits.
  Seen,    // An object that came earlier in the message, by its number.
  Object,
  Array,
  SparseArray,  // An array with holes or named properties.
  Map,
  Set,
  Date,
  RegExp,
  Boxed,
  Error,
  Memory,  // An ArrayBuffer, a SharedArrayBuffer or a view.
  Reference,
  Platform,  // An object that only Node can copy, by its number in the message's parcel.
  Apart,     // A value that shares nothing with its neighbours, after the position of its end.
  End,
};

/// Shared with TypeScript.
enum class Region : uint8_t {
  Inline,
  Resizable,
  Moved,
  Shared,
};

/// Shared with TypeScript.
enum class ReferenceKind : uint8_t {
  Task,
  Arena,
  Group,
  Completer,
  AsyncValue,
  Turn,
  Channel,
  Shelf,
  Bound,  // A shelf that arrives as its one value.
  List,   // A shelf that arrives as an array of its values.
};

}  // namespace ga
