#include "core/message.h"

#include <algorithm>

#include "core/recycler.h"
#include "core/weight.h"

namespace ga {
namespace {

/// A message is made on one thread and freed on another, which is malloc's slowest case.
template <size_t kCapacity>
struct SmallBulk final : Message::Bulk, Recycled<SmallBulk<kCapacity>> {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only what is copied in is read.
  explicit SmallBulk(std::span<const std::byte> from) {
    bytes = {storage.begin(), std::copy(from.begin(), from.end(), storage.begin())};
  }
  std::array<std::byte, kCapacity> storage;
};

struct LargeBulk final : Message::Bulk {
  explicit LargeBulk(std::span<const std::byte> from) : storage(from.begin(), from.end()) { bytes = storage; }
  const std::vector<std::byte> storage;
  const Weight weight{storage.size()};
};

}  // namespace

Ref<Message::Bulk> Message::makeBulk(std::span<const std::byte> bytes) {
  constexpr size_t kSmall = 128;
  constexpr size_t kMedium = 448;
  if (bytes.size() <= kSmall) return makeRef<SmallBulk<kSmall>>(bytes);
  if (bytes.size() <= kMedium) return makeRef<SmallBulk<kMedium>>(bytes);
  return makeRef<LargeBulk>(bytes);
}

}  // namespace ga
