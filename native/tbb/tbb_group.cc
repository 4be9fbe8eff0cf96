// The tbb::task_group of a TaskGroup.

#include "tbb/onetbb.h"
#include "tbb/tbb_engine.h"
#include "tbb/worker_limit.h"

namespace ga {
namespace {

class TbbGroup final : public EngineGroup {
 public:
  ~TbbGroup() noexcept override = default;

  void hold() override {
    if (!open_) open_ = group_.defer([] {});
  }

  void cancel() override { group_.cancel(); }

  void endRound() override {
    open_ = {};
    context_.reset();
  }

 private:
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group group_{context_};
  tbb::task_handle open_;
};

}  // namespace

std::unique_ptr<EngineGroup> makeTbbGroup() {
  allowWorkers(0);
  return std::make_unique<TbbGroup>();
}

}  // namespace ga
