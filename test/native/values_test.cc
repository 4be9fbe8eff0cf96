// The values of native tasks: there and back, and then damaged. FUZZ_RUNS and FUZZ_SEED vary the run.
#include "runner/values.h"

#include <doctest/doctest.h>

#include <array>
#include <cstdlib>
#include <random>

namespace ga::test {
namespace {

using Bytes = std::vector<std::byte>;

/// Exactly as large as its bytes, so that AddressSanitizer sees a read beyond them.
class Block final : public Memory {
 public:
  explicit Block(std::span<const std::byte> from) : bytes_(from.begin(), from.end()) {}
  std::span<std::byte> bytes() override { return bytes_; }

 private:
  Bytes bytes_;
};

size_t fromEnvironment(const char* name, size_t fallback) {
  const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no test sets a variable.
  return text ? std::stoul(text) : fallback;
}

bool isSame(const ga_value& a, const ga_value& b) {
  if (a.type != b.type || objectOf(a) != objectOf(b)) return false;
  if (a.type == GA_NUMBER) return a.as.number == b.as.number;
  if (a.type == GA_BIGINT) return a.as.bigint == b.as.bigint;
  if (a.type == GA_STRING)
    return std::string_view(a.as.string.data, a.as.string.length) ==
           std::string_view(b.as.string.data, b.as.string.length);
  return a.type <= GA_CHANNEL || (a.as.array.data == b.as.array.data && a.as.array.length == b.as.array.length);
}

bool liesInMemory(const ga_value& array) {
  const std::span<std::byte> whole = static_cast<Memory*>(objectOf(array))->bytes();
  const auto offset = static_cast<size_t>(static_cast<std::byte*>(array.as.array.data) - whole.data());
  return offset <= whole.size() && array.as.array.length <= (whole.size() - offset) / elementSizeOf(array.type);
}

class Fuzzer {
 public:
  std::vector<ga_value> someValues() {
    std::vector<ga_value> values(1 + below(5));
    for (ga_value& value : values) value = anyValue();
    return values;
  }

  Bytes damage(std::span<const std::byte> original) {
    Bytes bytes(original.begin(), original.end());
    for (size_t edits = 1 + below(3); edits > 0; --edits) {
      const size_t at = below(bytes.size() + 1);
      const Bytes piece = anyPiece();
      // How many bytes make way for it: none, as many as it has, or all the rest.
      const size_t removed =
          std::min(bytes.size() - at, std::array{size_t{0}, piece.size(), piece.size(), SIZE_MAX}.at(below(4)));
      const auto first = bytes.begin() + static_cast<ptrdiff_t>(at);
      bytes.insert(bytes.erase(first, first + static_cast<ptrdiff_t>(removed)), piece.begin(), piece.end());
    }
    return bytes;
  }

 private:
  static constexpr size_t kMemoryBytes = 64;

  size_t below(size_t bound) { return random_() % bound; }

  ga_value anyValue() {
    ga_value value{};
    const auto type = static_cast<ga_type>(below(2) ? below(GA_CHANNEL + 1) : below(GA_BIGUINT64_ARRAY + 1));
    if (type == GA_NUMBER) return ga_number(static_cast<double>(below(1000)) / 2);
    if (type == GA_BIGINT) return ga_bigint(static_cast<int64_t>(random_()));
    if (type == GA_STRING)
      return ga_string(std::array{"", "a", "Channel", "é, 😀 and enough text to need the heap"}.at(below(4)));
    value.type = type;
    // The reader never looks into a channel, so any object will do.
    if (type == GA_CHANNEL) value.as.channel = static_cast<Shared*>(memory_.get());
    if (type <= GA_CHANNEL) return value;
    const size_t size = elementSizeOf(type);
    const size_t first = below(kMemoryBytes / size);
    value.as.array = {&memory_->bytes()[first * size], below(kMemoryBytes / size - first + 1),
                      static_cast<Shared*>(memory_.get())};
    return value;
  }

  template <class... T>
  static Bytes bytesOf(T... values) {
    Bytes bytes((sizeof values + ...));
    std::byte* at = bytes.data();
    ((std::memcpy(at, &values, sizeof values), at += sizeof values), ...);
    return bytes;
  }

  /// These bring in the tags that only TypeScript writes, and halves of surrogate pairs.
  Bytes anyPiece() {
    const auto tag = static_cast<Tag>(below(static_cast<size_t>(Tag::End) + 2));
    const auto length = static_cast<int32_t>(below(4) ? below(24) - 8 : random_());
    const auto half = [&] { return static_cast<uint16_t>(0xd700 + below(0xa00)); };
    switch (below(6)) {
      case 0:
        return bytesOf(tag);
      case 1:
        return bytesOf(length);
      case 2:
        return bytesOf(tag, length);
      case 3:
        return bytesOf(Tag::Utf16, length, half(), half(), half());
      case 4:
        return bytesOf(Tag::Float64,
                       std::array{-1.0, 0.5, 1e300, std::numeric_limits<double>::quiet_NaN()}.at(below(4)));
      default:
        return bytesOf(static_cast<uint8_t>(random_()));
    }
  }

  std::mt19937_64 random_{fromEnvironment("FUZZ_SEED", 1)};
  Ref<Block> memory_ = makeRef<Block>(Bytes(kMemoryBytes));
};

TEST_CASE("native values come back as they were, and damaged ones are never read out of bounds") {
  Fuzzer fuzzer;
  size_t accepted = 0;
  size_t refused = 0;
  for (size_t left = fromEnvironment("FUZZ_RUNS", 20'000); left > 0; --left) {
    const std::vector<ga_value> values = fuzzer.someValues();
    Message message;
    REQUIRE(encodeValues(values, true, message));
    ga_value value{};
    std::string text;
    ValueReader intact(message);
    REQUIRE(intact.list() == values.size());
    for (const ga_value& expected : values) REQUIRE((!intact.read(value, text) && isSame(value, expected)));

    // As a message that is too long to have bytes of its own.
    const Ref<Block> body = makeRef<Block>(fuzzer.damage(message.bytes()));
    Attachments attachments(message.attachments().begin(), message.attachments().end());
    attachments.emplace_back(body);
    const Message damaged({}, std::move(attachments));
    ValueReader reader(damaged);
    size_t count = reader.list();
    for (size_t done = 1; count > 0 && !reader.read(value, text); --count, ++done) {
      REQUIRE(done <= body->bytes().size());
      if (value.type == GA_STRING) REQUIRE(value.as.string.length <= 2 * body->bytes().size());
      if (value.type >= GA_CHANNEL) REQUIRE(objectOf(value));
      if (value.type > GA_CHANNEL) REQUIRE(liesInMemory(value));
    }
    ++(count == 0 ? accepted : refused);
  }
  CHECK(accepted > 0);
  CHECK(refused > 0);
}

}  // namespace
}  // namespace ga::test
