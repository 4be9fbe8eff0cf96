#pragma once

#include <array>
#include <atomic>

#include "core/observers.h"

namespace ga {

inline constexpr int kMostLanes = 1024;

/// One thread's time as a lane. The next in the same seat has a higher number; none has 0.
struct Tenure {
  size_t seat;
  uint32_t number;
};

/// What each lane runs once before its first task of an arena, and how far each has got.
class Setup {
 public:
  enum class Progress : uint8_t { None, Begun, Done };

  explicit Setup(Chore given) : chore(std::move(given)) {}

  Progress progressOf(Tenure lane) const {
    const Record record = records_[lane.seat].load();
    return record.tenure == lane.number ? static_cast<Progress>(record.progress) : Progress::None;
  }
  void record(Tenure lane, Progress progress) {
    records_[lane.seat].store({lane.number, static_cast<uint32_t>(progress)});
  }

  const Chore chore;

 private:
  struct alignas(uint64_t) Record {
    uint32_t tenure;
    uint32_t progress;
  };

  std::array<std::atomic<Record>, kMostLanes> records_{};
};

}  // namespace ga
