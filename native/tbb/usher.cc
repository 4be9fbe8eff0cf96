#include "tbb/usher.h"

#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "core/monitor.h"
#include "core/recycler.h"

namespace ga {

class Usher {
 public:
  /// Never destroyed: workers may outlive static destructors.
  static Usher& instance() {
    static auto* const usher = new Usher;
    return *usher;
  }

  void add(Attendance& attendance) {
    const Guard guard(mutex_);
    arenas_.push_back(&attendance);
  }

  void remove(Attendance& attendance) {
    const Guard guard(mutex_);
    std::erase(arenas_, &attendance);
  }

  void callWorker(const Attendance& attendance) {
    {
      const Guard guard(mutex_);
      if (arenas_.size() == 1) return;  // Its own demand is right for an arena that is alone.
      nudge(attendance);
    }
    monitor_.arm();
  }

 private:
  struct Spare {
    explicit Spare(int slots) : arena(slots, 0, tbb::task_arena::priority::low) {}
    tbb::task_arena arena;
    /// Its task has not run, so its demand still stands.
    std::atomic<bool> asking{false};
  };

  void nudge(const Attendance& needy) GA_REQUIRES(mutex_) {
    if (!needy.needsWorker()) return;
    int elsewhere = 0;
    for (const Attendance* other : arenas_) elsewhere += other == &needy ? 0 : other->workers_.load();
    if (elsewhere <= 0) return;
    const auto order = static_cast<size_t>(std::bit_width(static_cast<unsigned>(elsewhere) - 1));
    std::unique_ptr<Spare>& spare = spares_.at(order);
    if (!spare) spare = std::make_unique<Spare>(1 << order);
    if (!spare->asking.exchange(true)) spare->arena.enqueue([&asking = spare->asking] { asking.store(false); });
  }

  Monitor::Report patrol() {
    const Guard guard(mutex_);
    Monitor::Report report;
    for (const Attendance* attendance : arenas_) {
      nudge(*attendance);
      report.busy = report.busy || attendance->needsWorker();
    }
    return report;
  }

  Mutex mutex_;
  std::vector<Attendance*> arenas_ GA_GUARDED_BY(mutex_);
  /// Of 1, 2, 4 and so on slots, up to the most workers there can be.
  std::array<std::unique_ptr<Spare>, 11> spares_ GA_GUARDED_BY(mutex_);
  Monitor monitor_{[this] { return patrol(); }};
};

Attendance::Attendance(tbb::task_arena& arena, const Shape& shape)
    : task_scheduler_observer(arena),
      totalSlots_(shape.totalSlots()),
      workerSlots_(shape.totalSlots() - shape.reservedSlots) {
  observe(true);
  Usher::instance().add(*this);
}

Attendance::~Attendance() {
  Usher::instance().remove(*this);
  observe(false);
}

void Attendance::on_scheduler_exit(bool isWorker) {
  (isWorker ? workers_ : others_).fetch_sub(1);
  // Workers never end, and there may be hundreds.
  if (isWorker) SpareBlocks::releaseAllOfThisThread();
}

void Attendance::callWorker() { Usher::instance().callWorker(*this); }

}  // namespace ga
