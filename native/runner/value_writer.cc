// Writes the values of native tasks into messages.

#include <algorithm>
#include <array>
#include <cmath>

#include "runner/values.h"

namespace ga {
namespace {

class HeapMemory final : public Memory {
 public:
  explicit HeapMemory(std::vector<std::byte>&& bytes) : bytes_(std::move(bytes)) {}
  std::span<std::byte> bytes() override { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

bool isScalar(const ga_value& value) { return static_cast<unsigned>(value.type) <= GA_BIGINT; }

/// Writes into memory that is known to be large enough.
class Writer {
 public:
  explicit Writer(std::byte* start) : start_(start), at_(start) {}

  std::span<const std::byte> written() const { return {start_, at_}; }

  template <class... T>
  void raw(T... values) {
    ((std::memcpy(at_, &values, sizeof values), at_ += sizeof values), ...);
  }

  void number(double value) {
    if (value >= INT32_MIN && value <= INT32_MAX && value == static_cast<int32_t>(value) &&
        (value != 0 || !std::signbit(value))) {
      raw(Tag::Int32, static_cast<int32_t>(value));
    } else {
      raw(Tag::Float64, value);
    }
  }

  void text(Tag tag, std::string_view value) {
    raw(tag, static_cast<int32_t>(value.size()));
    at_ = std::copy_n(reinterpret_cast<const std::byte*>(value.data()), value.size(), at_);
  }

  void scalar(const ga_value& value) {
    if (value.type == GA_NUMBER) number(value.as.number);
    if (value.type == GA_BIGINT) raw(Tag::Int64, value.as.bigint);
    if (value.type == GA_UNDEFINED) raw(Tag::Undefined);
  }

 private:
  std::byte* const start_;
  std::byte* at_;
};

/// Where the array lies in its memory, or -1 if it is not all inside.
ptrdiff_t offsetOf(const ga_value& value) {
  const size_t size = elementSizeOf(value.type);
  const std::span<std::byte> memory = static_cast<Memory*>(objectOf(value))->bytes();
  const size_t offset = reinterpret_cast<uintptr_t>(value.as.array.data) - reinterpret_cast<uintptr_t>(memory.data());
  const bool fits =
      offset <= memory.size() && offset % size == 0 && value.as.array.length <= (memory.size() - offset) / size;
  return fits ? static_cast<ptrdiff_t>(offset) : -1;
}

[[gnu::noinline]] bool encodeAny(std::span<const ga_value> values, bool asList, Message& message) {
  constexpr size_t kMostBesidesText = 64;
  size_t most = kMostBesidesText;
  for (const ga_value& value : values) {
    if (static_cast<unsigned>(value.type) > GA_BIGUINT64_ARRAY || (value.type >= GA_CHANNEL && !objectOf(value)))
      return false;
    if (value.type > GA_CHANNEL && offsetOf(value) < 0) return false;
    if (value.type == GA_STRING && value.as.string.length > INT32_MAX) return false;
    most += kMostBesidesText + (value.type == GA_STRING ? value.as.string.length : 0);
  }
  if (most > INT32_MAX) return false;
  std::vector<std::byte> bytes(most);
  Writer writer(bytes.data());
  Attachments attachments;
  std::vector<std::pair<size_t, size_t>> blanks;
  if (asList) writer.raw(Tag::Array, static_cast<int32_t>(values.size()));
  for (const ga_value& value : values) {
    writer.scalar(value);
    if (isScalar(value)) continue;
    if (value.type == GA_STRING) {
      writer.text(Tag::Utf8, {value.as.string.data, value.as.string.length});
      continue;
    }
    if (value.type == GA_CHANNEL) {
      writer.raw(Tag::Reference, static_cast<int32_t>(ReferenceKind::Channel));
      writer.raw(Tag::Int32, static_cast<int32_t>(attachments.size()), Tag::Undefined);
    } else {
      writer.raw(Tag::Memory);
      writer.text(Tag::Latin1, nameOf(value.type));
      blanks.emplace_back(writer.written().size(), attachments.size());
      writer.raw(int32_t{}, static_cast<double>(offsetOf(value)));
      writer.number(static_cast<double>(value.as.array.length));
    }
    attachments.emplace_back(objectOf(value));
  }
  for (const auto& [blank, attachment] : blanks) {
    Writer(&bytes[blank]).raw(static_cast<int32_t>(writer.written().size()));
    writer.raw(Region::Shared, Tag::Int32, static_cast<int32_t>(attachment));
  }
  const bool fits = writer.written().size() <= kMostMessageBytes;
  if (!fits) attachments.emplace_back(makeRef<HeapMemory>(std::move(bytes)));
  message = Message(fits ? writer.written() : std::span<const std::byte>(), std::move(attachments));
  return true;
}

}  // namespace

bool encodeValues(std::span<const ga_value> values, bool asList, Message& message) {
  constexpr size_t kMostScalarBytes = 9;
  constexpr size_t kListBytes = 5;
  if (values.size() > GA_MOST_ARGUMENTS) return false;
  if (!std::all_of(values.begin(), values.end(), isScalar)) return encodeAny(values, asList, message);
  const auto write = [&](std::byte* start) {
    Writer writer(start);
    if (asList) writer.raw(Tag::Array, static_cast<int32_t>(values.size()));
    for (const ga_value& value : values) writer.scalar(value);
    return writer.written().size();
  };
  message = {};
  if (kListBytes + values.size() * kMostScalarBytes <= Message::kInlineBytes) {
    message.writeInline(write);
  } else {
    std::array<std::byte, kListBytes + GA_MOST_ARGUMENTS * kMostScalarBytes> bytes{};
    message = Message(std::span(bytes).first(write(bytes.data())));
  }
  return true;
}

}  // namespace ga
