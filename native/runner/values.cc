#include "runner/values.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ga {
namespace {

struct TypeInfo {
  std::string_view name;
  size_t elementSize = 0;
};

/// In the order of ga_type.
constexpr std::array<TypeInfo, GA_BIGUINT64_ARRAY + 1> kTypes{{{"undefined"},
                                                               {"number"},
                                                               {"bigint"},
                                                               {"string"},
                                                               {"Channel"},
                                                               {"Int8Array", 1},
                                                               {"Uint8Array", 1},
                                                               {"Uint8ClampedArray", 1},
                                                               {"Int16Array", 2},
                                                               {"Uint16Array", 2},
                                                               {"Int32Array", 4},
                                                               {"Uint32Array", 4},
                                                               {"Float32Array", 4},
                                                               {"Float64Array", 8},
                                                               {"BigInt64Array", 8},
                                                               {"BigUint64Array", 8}}};

void appendUtf8(std::string& text, uint32_t code) {
  const unsigned extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<uint32_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
  text.push_back(static_cast<char>(kLead.at(extra) | code >> (6 * extra)));
  for (unsigned left = extra; left-- > 0;) text.push_back(static_cast<char>(0x80U | (code >> (6 * left) & 0x3fU)));
}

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
  const size_t size = kTypes.at(value.type).elementSize;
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
    if (static_cast<size_t>(value.type) >= kTypes.size() || (value.type >= GA_CHANNEL && !objectOf(value)))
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

ga_type typeNamed(std::string_view name) {
  if (name == "Buffer") return GA_UINT8_ARRAY;
  const auto* const found =
      std::find_if(kTypes.begin(), kTypes.end(), [&](const TypeInfo& type) { return type.name == name; });
  return found == kTypes.end() ? GA_UNDEFINED : static_cast<ga_type>(found - kTypes.begin());
}

std::string_view nameOf(ga_type type) { return kTypes.at(type).name; }

void Kept::keep(Shared& object) { ++objects.try_emplace(&object, Ref<Shared>(&object), 0).first->second.second; }

void Kept::release(const Shared* object) {
  const auto found = objects.find(object);
  if (found != objects.end() && --found->second.second == 0) objects.erase(found);
}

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

ValueReader::ValueReader(const Message& message)
    : attachments_(message.attachments()),
      start_(message.bytes().empty() ? static_cast<Memory&>(*attachments_.back()).bytes().data()
                                     : message.bytes().data()),
      at_(start_) {}

const char* ValueReader::readOther(Tag tag, ga_value& value, std::string& text) {
  switch (tag) {
    case Tag::Undefined:
      value.type = GA_UNDEFINED;
      return nullptr;
    case Tag::Latin1:
    case Tag::Utf16:
    case Tag::Utf8:
      readText(tag, text);
      value.type = GA_STRING;
      value.as.string = {text.c_str(), text.size()};
      return nullptr;
    case Tag::Seen:
      value = objects_.at(static_cast<size_t>(raw<int32_t>()));
      return nullptr;
    case Tag::Memory:
      return readArray(value);
    case Tag::Reference:
      if (raw<int32_t>() != static_cast<int32_t>(ReferenceKind::Channel)) return "an object";
      value.type = GA_CHANNEL;
      value.as.channel = attachments_[static_cast<size_t>(number())].get();
      ++at_;
      objects_.push_back(value);
      return nullptr;
    case Tag::Null:
      return "null";
    case Tag::False:
    case Tag::True:
      return "a boolean";
    case Tag::BigInt:
      return "a bigint that does not fit a signed 64 bits";
    default:
      return "an object";
  }
}

void ValueReader::readText(Tag tag, std::string& text) {
  constexpr uint32_t kHigh = 0xd800;
  constexpr uint32_t kLow = 0xdc00;
  constexpr uint32_t kHalves = 0x400;
  constexpr uint32_t kReplacement = 0xfffd;
  const auto length = static_cast<size_t>(raw<int32_t>());
  const std::byte* const end = at_ + length * (tag == Tag::Utf16 ? 2 : 1);
  text.clear();
  if (tag == Tag::Utf8) text.assign(reinterpret_cast<const char*>(std::exchange(at_, end)), length);
  while (at_ < end) {
    uint32_t code = tag == Tag::Utf16 ? raw<uint16_t>() : raw<uint8_t>();
    if (code - kHigh < 2 * kHalves) {
      const std::byte* const after = at_;
      const uint32_t low = code < kLow && at_ < end ? raw<uint16_t>() - kLow : kHalves;
      if (low >= kHalves) at_ = after;
      code = low < kHalves ? 0x10000 + (code - kHigh) * kHalves + low : kReplacement;
    }
    appendUtf8(text, code);
  }
}

const char* ValueReader::readArray(ga_value& value) {
  std::string name;
  readText(raw<Tag>(), name);
  value.type = typeNamed(name);
  if (value.type == GA_UNDEFINED) return "a buffer or a view that is no typed array";
  const std::byte* const region = start_ + raw<int32_t>();
  const auto offset = static_cast<size_t>(raw<double>());
  const auto length = static_cast<size_t>(number());
  const std::byte* const resume = std::exchange(at_, region);
  if (raw<Region>() != Region::Shared) return "an array that is not shared: use sharedCopy()";
  Shared& owner = *attachments_[static_cast<size_t>(number())];
  at_ = resume;
  value.as.array = {static_cast<Memory&>(owner).bytes().data() + offset, length, &owner};
  objects_.push_back(value);
  return nullptr;
}

}  // namespace ga
