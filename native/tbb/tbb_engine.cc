#include "tbb/tbb_engine.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "core/sanitizer.h"
#include "tbb/application_threads.h"

namespace ga {
namespace {

// By default oneTBB allows one worker fewer than there are cores, counting on the caller to join in.
// Ours never do. Workers start on demand, so a generous limit costs nothing: slots bound the demand.
void allowWorkers() {
  // Never destroyed: workers may outlive static destructors.
  [[maybe_unused]] static const auto* const limit =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, kMostSlots + 1);
}

class TbbEngine final : public Engine {
 public:
  explicit TbbEngine(int slots) : arena_(slots, 0) { arena_.initialize(); }

  ~TbbEngine() noexcept override {
    // Waiting in oneTBB may run tasks on the waiter's stack, which a JavaScript thread cannot allow.
    threads_.run([this] { arena_.execute([this] { carriers_.wait(); }); });
    threads_.join();
    happensAfter(this);
  }

  void launch(Ref<Carrier> carrier) override {
    // Deferring counts the carrier before any thread can run it.
    tbb::task_handle handle = carriers_.defer([this, leaked = carrier.get()] { run(leaked); });
    happensBefore(carrier.leak());
    arena_.enqueue(std::move(handle));
  }

  void enter(Ref<Carrier> carrier) override {
    // An arena of one has a second slot for application threads, which would break its limit.
    if (arena_.max_concurrency() == 1) {
      launch(std::move(carrier));
      return;
    }
    happensBefore(carrier.get());
    threads_.run([this, leaked = carrier.leak()] { arena_.execute([this, leaked] { run(leaked); }); });
  }

  void park(Carrier& carrier) override {
    tbb::task::suspend([this, &carrier](tbb::task::suspend_point point) {
      carrier.onParked(*this, point);
      happensBefore(this);
    });
    happensAfter(this);
  }

  void unpark(Carrier::Token token) override {
    happensBefore(this);
    tbb::task::resume(static_cast<tbb::task::suspend_point>(token));
  }

 private:
  void run(Carrier* carrier) {
    happensAfter(carrier);
    Carrier::runAndRelease(carrier, *this);
    happensBefore(this);
  }

  tbb::task_arena arena_;
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group carriers_{context_};
  ApplicationThreads threads_;
};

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

std::unique_ptr<Engine> makeTbbEngine(int slots) {
  allowWorkers();
  return std::make_unique<TbbEngine>(slots);
}

std::unique_ptr<EngineGroup> makeTbbGroup() {
  allowWorkers();
  return std::make_unique<TbbGroup>();
}

}  // namespace ga
