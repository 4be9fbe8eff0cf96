#pragma once

// The values of native tasks, to and from messages. core/format.h has the format.

#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/format.h"
#include "core/message.h"
#include "include/green_arena.h"

namespace ga {

/// GA_UNDEFINED if there is no such type.
ga_type typeNamed(std::string_view name);
std::string_view nameOf(ga_type type);

/// What a task's values point into.
struct Kept {
  std::forward_list<std::string> texts;
  /// The latest string from a wait or a receive.
  std::string latest;
  /// With the number of times that each has been handed out.
  std::unordered_map<const Shared*, std::pair<Ref<Shared>, size_t>> objects;

  void keep(Shared& object);
  void release(const Shared* object);
};

/// Reads values in order. Arrays and channels point into the message's attachments.
class ValueReader {
 public:
  explicit ValueReader(const Message& message);

  /// The length of the list that follows.
  size_t list() {
    ++at_;
    return static_cast<size_t>(raw<int32_t>());
  }
  /// Null if that went well, and otherwise what it is instead. Such a value cannot be skipped.
  const char* read(ga_value& value, std::string& text) {
    const auto tag = raw<Tag>();
    if (tag == Tag::Int32 || tag == Tag::Float64) {
      value = ga_number(tag == Tag::Int32 ? raw<int32_t>() : raw<double>());
    } else if (tag == Tag::Int64) {
      value = ga_bigint(raw<int64_t>());
    } else {
      return readOther(tag, value, text);
    }
    return nullptr;
  }

 private:
  template <class T>
  T raw() {
    T value;
    std::memcpy(&value, at_, sizeof value);
    at_ += sizeof value;
    return value;
  }
  double number() { return raw<Tag>() == Tag::Int32 ? raw<int32_t>() : raw<double>(); }
  [[gnu::noinline]] const char* readOther(Tag tag, ga_value& value, std::string& text);
  void readText(Tag tag, std::string& text);
  const char* readArray(ga_value& value);

  const std::span<const Ref<Shared>> attachments_;
  const std::byte* start_;
  const std::byte* at_;
  /// The arrays and channels so far, which the message may name again.
  std::vector<ga_value> objects_;
};

/// False if one of them is no valid value.
bool encodeValues(std::span<const ga_value> values, bool asList, Message& message);

/// The array's memory or the channel, and otherwise null.
inline Shared* objectOf(const ga_value& value) {
  if (value.type < GA_CHANNEL) return nullptr;
  return static_cast<Shared*>(value.type == GA_CHANNEL ? value.as.channel : value.as.array.owner);
}

}  // namespace ga
