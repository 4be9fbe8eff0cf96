#pragma once

#include "core/request.h"

namespace ga {

/// Ends as another future does, and can be withdrawn without touching that one.
class Follower final : public Request {
 public:
  explicit Follower(Future& source) : Request({}), source_(&source) {}

  /// Before any other thread can withdraw it.
  void start() {
    place_ = source_->listen([self = Ref<Follower>(this)](const Result& result) {
      if (self->claim()) self->settle(Result(result));
    });
  }

  std::string describe() override { return source_->describe(); }
  void explain(Waits& into) override { source_->explain(into); }

 private:
  void leaveLine() override { source_->stopListening(place_); }

  const Ref<Future> source_;
  Place place_;
};

}  // namespace ga
