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
/// Of a typed array.
size_t elementSizeOf(ga_type type);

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

/// Reads values in order. Arrays and channels point into the message's attachments, whose kinds it takes on trust.
/// It never reads outside the message, and gives no array that lies outside its memory.
class ValueReader {
 public:
  explicit ValueReader(const Message& message);

  /// The length of the list that follows.
  size_t list() {
    if (!has(sizeof(Tag) + sizeof(uint32_t))) return 0;
    ++at_;
    return unchecked<uint32_t>();
  }
  /// Null if that went well, and otherwise what it is instead. Such a value cannot be skipped.
  const char* read(ga_value& value, std::string& text) {
    // One comparison covers the tag and the number, which is all that most values are.
    if (left() <= sizeof(int32_t) || static_cast<Tag>(*at_) != Tag::Int32) return readChecked(value, text);
    ++at_;
    value = ga_number(unchecked<int32_t>());
    return nullptr;
  }

 private:
  static constexpr const char* kDamaged = "a damaged value. Please report this";

  size_t left() const { return static_cast<size_t>(bytes_.data() + bytes_.size() - at_); }
  bool has(size_t size) {
    if (size > left()) isDamaged_ = true;
    return size <= left();
  }
  template <class T>
  T unchecked() {
    T value;
    std::memcpy(&value, at_, sizeof value);
    at_ += sizeof value;
    return value;
  }
  template <class T>
  T raw() {
    return has(sizeof(T)) ? unchecked<T>() : T{};
  }
  const char* readChecked(ga_value& value, std::string& text) {
    const auto tag = raw<Tag>();
    if (tag == Tag::Int32 || tag == Tag::Float64) {
      value = ga_number(tag == Tag::Int32 ? raw<int32_t>() : raw<double>());
    } else if (tag == Tag::Int64) {
      value = ga_bigint(raw<int64_t>());
    } else if (const char* problem = readOther(tag, value, text)) {
      return problem;
    }
    return isDamaged_ ? kDamaged : nullptr;
  }
  double number() { return raw<Tag>() == Tag::Int32 ? raw<int32_t>() : raw<double>(); }
  [[gnu::noinline]] const char* readOther(Tag tag, ga_value& value, std::string& text);
  void readText(Tag tag, std::string& text);
  const char* readArray(ga_value& value);
  /// Null if there is none with the number that follows.
  Shared* readAttachment();

  const std::span<const Ref<Shared>> attachments_;
  const std::span<const std::byte> bytes_;
  const std::byte* at_;
  bool isDamaged_ = false;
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
