#pragma once

// A scheduler's part of a trace, with a track for each slot. A track shows one thing at a time, so its slices
// never overlap, even while a thread that has lost the slot is still running.
//
// Each track fills a buffer of its own, and whoever finds that full writes it out. Nothing allocates under a
// track's lock, since the monitor takes that while a displaced thread may be holding malloc's.

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "core/trace_file.h"

namespace ga {

class Timeline {
 public:
  /// What a slot is used for.
  struct Slice {
    /// The lane, runner or loan that does it.
    const void* executor = nullptr;
    std::string_view name{};
    /// 0 if it is no one task.
    uint64_t task = 0;
    /// For a task's first slice: an arrow leads to it, and it came from another thread's queue.
    bool isChild = false;
    bool isStolen = false;
  };

  Timeline();
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  // Relaxed: a track looks again under its lock.
  bool isOn() const { return on_.load(std::memory_order_relaxed); }
  /// `number` is the scheduler's.
  void start(Ref<TraceFile> file, uint64_t number, std::string_view title);
  void stop();

  // These are for when it is on. Only `show` allocates.
  /// From now until the next, or until the track is cleared.
  void show(size_t slot, const Slice& slice);
  void showIfTracked(size_t slot, const Slice& slice);
  /// If it shows something of `executor`, or anything if that is null.
  void clear(size_t slot, const void* executor);
  /// A moment in the current slice. `detail` may be empty.
  void mark(size_t slot, std::string_view name, std::string_view detail = {});
  /// The start of the arrow to a child.
  void markChild(size_t slot, uint64_t child);

 private:
  class Track;
  /// An arena of one slot may have a second.
  static constexpr size_t kTracks = 1025;
  using Tracks = std::array<std::atomic<Track*>, kTracks>;

  template <class Use>
  void onTrack(size_t slot, Use use);

  std::atomic<bool> on_{false};
  /// Set once, before the first use. It and its tracks belong to this object.
  std::atomic<Tracks*> tracks_{nullptr};
  Mutex mutex_;
  Ref<TraceFile> file_ GA_GUARDED_BY(mutex_);
  uint64_t number_ GA_GUARDED_BY(mutex_) = 0;
};

}  // namespace ga
