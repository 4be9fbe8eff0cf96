// Reads the values of native tasks from messages.

#include <array>

#include "runner/values.h"

namespace ga {
namespace {

void appendUtf8(std::string& text, uint32_t code) {
  const unsigned extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<uint32_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
  text.push_back(static_cast<char>(kLead.at(extra) | code >> (6 * extra)));
  for (unsigned left = extra; left-- > 0;) text.push_back(static_cast<char>(0x80U | (code >> (6 * left) & 0x3fU)));
}

}  // namespace

ValueReader::ValueReader(const Message& message)
    : attachments_(message.attachments()),
      bytes_(message.bytes().empty() ? static_cast<Memory&>(*attachments_.back()).bytes() : message.bytes()),
      at_(bytes_.data()) {}

Shared* ValueReader::readAttachment() {
  const double index = number();
  return index >= 0 && index < static_cast<double>(attachments_.size()) ? attachments_[static_cast<size_t>(index)].get()
                                                                        : nullptr;
}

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
    case Tag::Seen: {
      const auto index = raw<uint32_t>();
      if (index >= objects_.size()) return kDamaged;
      value = objects_[index];
      return nullptr;
    }
    case Tag::Memory:
      return readArray(value);
    case Tag::Reference:
      if (raw<int32_t>() != static_cast<int32_t>(ReferenceKind::Channel)) return "an object";
      value.type = GA_CHANNEL;
      value.as.channel = readAttachment();
      if (!value.as.channel || raw<Tag>() != Tag::Undefined) return kDamaged;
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
  const size_t length = raw<uint32_t>();
  const size_t size = length * (tag == Tag::Utf16 ? 2 : 1);
  text.clear();
  if (!has(size)) return;
  const std::byte* const end = at_ + size;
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
  if (value.type < GA_INT8_ARRAY) return "a buffer or a view that is no typed array";
  const auto region = raw<uint32_t>();
  const auto offset = raw<double>();
  const double length = number();
  if (region >= bytes_.size()) return kDamaged;
  const std::byte* const resume = std::exchange(at_, &bytes_[region]);
  if (raw<Region>() != Region::Shared) return "an array that is not shared: use sharedCopy()";
  Shared* const owner = readAttachment();
  at_ = resume;
  if (!owner) return kDamaged;
  const std::span<std::byte> memory = static_cast<Memory*>(owner)->bytes();
  const double end = offset + length * static_cast<double>(elementSizeOf(value.type));
  const bool fits = offset >= 0 && length >= 0 && end <= static_cast<double>(memory.size());
  if (!fits) return kDamaged;
  value.as.array = {memory.data() + static_cast<size_t>(offset), static_cast<size_t>(length), owner};
  objects_.push_back(value);
  return nullptr;
}

}  // namespace ga
