#include "addon/collector.h"

#include <cstdlib>

#include "core/weight.h"

namespace ga {
namespace {

/// Smaller changes are not worth a call.
constexpr int64_t kLeastChange = int64_t{1} << 20;
/// The objects on smaller memory fill the heap quickly enough.
constexpr int64_t kLeastShared = 4096;

}  // namespace

void Collector::countHolders(int change) {
  holders_ += change;
  report();
}

void Collector::noteShared(const V8Calls::Store& store) {
  const auto bytes = static_cast<int64_t>(v8Calls().lengthOfStore(store.get()));
  if (bytes < kLeastShared) return;
  SharedMemory& known = shared_[store.get()];
  if (!known.store.expired()) return;
  sharedBytes_ += bytes - known.bytes;
  known = {store, bytes};
  sharedSinceLook_ += bytes;
  if (sharedSinceLook_ >= static_cast<int64_t>(shared_.size()) * kLeastShared) forgetFreedMemory();
  report();
}

void Collector::forgetFreedMemory() {
  sharedSinceLook_ = 0;
  std::erase_if(shared_, [this](const auto& entry) {
    const bool isFreed = entry.second.store.expired();
    if (isFreed) sharedBytes_ -= entry.second.bytes;
    return isFreed;
  });
}

void Collector::report() {
  const int64_t change = sharedBytes_ + (holders_ > 0 ? Weight::sum() : 0) - reported_;
  if (std::abs(change) < kLeastChange) return;
  reported_ += change;
  const Napi::HandleScope scope(env_);
  int64_t total = 0;
  napi_adjust_external_memory(env_, change, &total);
}

void Collector::attend(CollectionRequest& request) {
  report();
  const CollectionRequest::Need need = request.need();
  if (need == CollectionRequest::Need::None) return;
  const Time began = Clock::now();
  if (holders_ > 0 && (need == CollectionRequest::Need::Urgent || began >= restsUntil_)) {
    constexpr int kCritical = 2;
    constexpr int kRestsForCollection = 10;
    const Napi::HandleScope scope(env_);
    v8Calls().notifyOfPressure(v8Calls().currentIsolate(), kCritical);
    restsUntil_ = Clock::now() + kRestsForCollection * (Clock::now() - began);
  }
  request.answer(need);
}

}  // namespace ga
