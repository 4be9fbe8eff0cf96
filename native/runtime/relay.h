#pragma once

// Ports, blobs and other objects that only Node can copy travel through Node's own ports, which lead from each
// lane to the owner. A message has only the number of their parcel, which the owner keeps.
//
//   sender:   posts the parcel to the owner, then sends the message.
//   receiver: orders the parcel, and blocks until the owner has posted it on.
//
// When the last message with its number has gone, the owner is told to throw the parcel away.

#include <functional>
#include <vector>

#include "core/lock.h"
#include "core/ref.h"

namespace ga {

class Relay {
 public:
  static constexpr int kNobody = -1;

  struct Order {
    uint64_t parcel;
    int lane;
  };

  explicit Relay(std::function<void()> onOrder) : onOrder_(std::move(onOrder)) {}

  void order(Order order) {
    {
      const Guard guard(mutex_);
      orders_.push_back(order);
    }
    onOrder_();
  }

  std::vector<Order> takeOrders() {
    const Guard guard(mutex_);
    return std::exchange(orders_, {});
  }

 private:
  const std::function<void()> onOrder_;
  Mutex mutex_;
  std::vector<Order> orders_ GA_GUARDED_BY(mutex_);
};

/// What a message holds in the place of a parcel.
class ParcelTicket final : public Shared {
 public:
  ParcelTicket(Relay& relay, uint64_t parcel) : relay_(relay), parcel_(parcel) {}
  ~ParcelTicket() override { relay_.order({parcel_, Relay::kNobody}); }

 private:
  Relay& relay_;
  const uint64_t parcel_;
};

}  // namespace ga
