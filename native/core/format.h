#pragma once

// A message is a series of values, each a tag and what the tag calls for, and after them the regions of
// memory that its buffers and views refer to. It never leaves the process, so it has no version.
// lib/codec/ reads and writes all of it, and runner/ the part that native tasks can use.

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ref.h"

namespace ga {

/// A longer message has no bytes of its own, and is in its last attachment. That is dearer: it takes fresh pages, which
/// only a collection frees.
inline constexpr size_t kMostMessageBytes = size_t{2} * 1024 * 1024;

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
  BigInt,    // One that does not fit 64 bits.
  Seen,      // An object that came earlier in the message, by its number.
  Text,      // A short string inside an object: the next characters of the current run of text.
  NewText,   // The same, after the previous run and the position of the next.
  KeptText,  // Text that is also put into a slot, after that slot's number.
  SameText,  // The string in a slot.
  Object,
  Shaped,    // An object's values alone, after the number of its list of keys.
  NewShape,  // The same, after that list itself.
  Later,     // An object that lies deep. It follows the outermost value, so that nothing recurses far.
  Array,
  SparseArray,  // An array with holes or named properties.
  Map,
  Set,
  Date,
  RegExp,
  Boxed,
  Error,
  Memory,    // An ArrayBuffer, a SharedArrayBuffer or a view.
  Web,       // A URL or the like, by its kind and its contents.
  Instance,  // Of a copyable class: the class, the object, and the fields that its own form leaves out.
  Saved,     // Of such a class with a `save`: the class, what that returned, and the fields of an error.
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
  Map,
  Set,
  File,  // It arrives as its descriptor, which is open while the message lives.
};

}  // namespace ga
