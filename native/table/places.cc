#include "table/places.h"

#include <sys/mman.h>

#include <new>

#include "core/platform.h"

namespace ga {
namespace {

constexpr size_t kHugePage = size_t{2} << 20U;

std::align_val_t alignmentFor(size_t bytes) { return std::align_val_t{bytes < kHugePage ? alignof(Entry) : kHugePage}; }

}  // namespace

Places::Places(size_t count) {
  const size_t bytes = count * sizeof(Entry);
  void* const memory = ::operator new(bytes, alignmentFor(bytes), std::nothrow);
  if (!memory) return;
#ifdef GA_LINUX
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  entries_ = {static_cast<Entry*>(memory), count};
  std::ranges::uninitialized_value_construct(entries_);
}

Places::~Places() {
  std::ranges::destroy(entries_);
  ::operator delete(entries_.data(), alignmentFor(entries_.size_bytes()));
}

}  // namespace ga
