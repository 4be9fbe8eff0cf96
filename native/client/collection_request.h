#pragma once

#include <atomic>
#include <cstdint>

namespace ga {

/// The monitor's request that a thread collect its garbage, since that may be keeping lanes.
class CollectionRequest {
 public:
  enum class Need : uint8_t {
    None,
    Usual,   // Tasks wait for a lane.
    Urgent,  // They are about to fail.
  };

  void make(Need need) {
    if (need > need_.load()) need_.store(need);
  }
  Need need() const { return need_.load(); }
  /// A greater need that has come meanwhile stands.
  void answer(Need met) { need_.compare_exchange_strong(met, Need::None); }

 private:
  std::atomic<Need> need_{Need::None};
};

}  // namespace ga
