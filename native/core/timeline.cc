#include "core/timeline.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/json.h"

namespace ga {
namespace {

/// Longer names are cut short.
constexpr size_t kMostNameBytes = 1024;

/// Text in a fixed buffer, which is known to have room.
template <size_t kSize>
class Text {
 public:
  std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

  Text& operator<<(std::string_view text) {
    size_ += text.copy(&bytes_[size_], text.size());
    return *this;
  }
  Text& operator<<(uint64_t number) {
    size_ = static_cast<size_t>(std::to_chars(&bytes_[size_], bytes_.end(), number).ptr - bytes_.data());
    return *this;
  }
  /// In microseconds.
  Text& operator<<(Duration time) {
    constexpr uint64_t kThousand = 1000;
    const auto nanoseconds = static_cast<uint64_t>(time / 1ns);
    *this << nanoseconds / kThousand;
    const size_t point = size_;
    *this << kThousand + nanoseconds % kThousand;
    bytes_[point] = '.';
    return *this;
  }
  Text& quoted(std::string_view text) {
    *this << "\"";
    escapeJson(beginningOf(text, kMostNameBytes), [this](std::string_view piece) { *this << piece; });
    return *this << "\"";
  }

 private:
  std::array<char, kSize> bytes_;
  size_t size_ = 0;
};

/// An escape takes six bytes at most.
constexpr size_t kMostEventBytes = 6 * kMostNameBytes + 256;

}  // namespace

class Timeline::Track {
 public:
  /// Guards the rest.
  Mutex mutex;
  Ref<TraceFile> file;

  void open(Ref<TraceFile> given, uint64_t scheduler, uint64_t slot) {
    file = std::move(given);
    place_.clear();
    place_ << R"(,"pid":)" << scheduler << R"(,"tid":)" << slot + 1;
    event("M") << R"(,"name":"thread_name","args":{"name":"slot )" << slot << "\"}},\n";
  }

  void show(const Slice& slice) {
    const Duration time = now();
    endSlice(time);
    // It binds to the next slice that begins on this track.
    if (slice.isChild) arrow("f", time, slice.task);
    executor_ = slice.executor;
    task_ = slice.task;
    since_ = time;
    name_.clear();
    name_.quoted(slice.name);
    if (slice.isStolen) mark("steal", {});
  }

  void clear(const void* executor) {
    if (!executor || executor == executor_) endSlice(now());
  }

  void mark(std::string_view name, std::string_view detail) {
    event("i") << R"(,"ts":)" << now() << R"(,"cat":"scheduler","name":")" << name << "\"";
    if (!detail.empty()) (events_ << R"(,"args":{"for":)").quoted(detail) << "}";
    events_ << "},\n";
  }

  void markChild(uint64_t child) {
    if (executor_) arrow("s", now(), child);
  }

  void flush() {
    file->write(events_.view());
    events_.clear();
  }

 private:
  static constexpr size_t kBufferBytes = size_t{32} * 1024;

  Duration now() const { return Clock::now() - file->start; }

  Text<kBufferBytes + kMostEventBytes>& event(std::string_view phase) {
    if (events_.view().size() >= kBufferBytes) flush();
    return events_ << R"({"ph":")" << phase << "\"" << place_.view();
  }

  void arrow(std::string_view end, Duration time, uint64_t child) {
    event(end) << R"(,"ts":)" << time << R"(,"cat":"task","name":"child","id":)" << child << "},\n";
  }

  void endSlice(Duration time) {
    if (!std::exchange(executor_, nullptr)) return;
    event("X") << R"(,"ts":)" << since_ << R"(,"dur":)" << time - since_ << R"(,"name":)" << name_.view();
    if (task_ != 0) events_ << R"(,"args":{"id":)" << task_ << "}";
    events_ << "},\n";
  }

  Text<kBufferBytes + kMostEventBytes> events_;
  Text<size_t{64}> place_;
  /// Of the current slice. There is none without an executor.
  const void* executor_ = nullptr;
  Text<kMostEventBytes> name_;
  uint64_t task_ = 0;
  Duration since_{};
};

Timeline::Timeline() = default;

Timeline::~Timeline() {
  stop();
  const std::unique_ptr<Tracks> tracks(tracks_.load());
  for (size_t i = 0; tracks && i < kTracks; ++i) std::unique_ptr<Track>((*tracks)[i].load()).reset();
}

void Timeline::start(Ref<TraceFile> file, uint64_t number, std::string_view title) {
  if (!tracks_.load()) tracks_.store(std::make_unique<Tracks>().release());
  Text<kMostEventBytes> event;
  (event << R"({"ph":"M","pid":)" << number << R"(,"name":"process_name","args":{"name":)").quoted(title) << "}},\n";
  file->write(event.view());
  const Guard guard(mutex_);
  file_ = std::move(file);
  number_ = number;
  on_.store(true);
}

// A track that is made meanwhile is either seen here, or finds no file.
void Timeline::stop() {
  Ref<TraceFile> file;
  {
    const Guard guard(mutex_);
    on_.store(false);
    file = std::move(file_);
  }
  for (size_t slot = 0; file && slot < kTracks; ++slot) {
    onTrack(slot, [](Track& track) {
      track.clear(nullptr);
      track.flush();
      track.file = nullptr;
    });
  }
}

template <class Use>
void Timeline::onTrack(size_t slot, Use use) {
  const Tracks* const tracks = tracks_.load();
  Track* const track = tracks ? (*tracks)[slot % kTracks].load() : nullptr;
  if (!track) return;
  const Guard guard(track->mutex);
  if (!track->file) {
    const Guard fileGuard(mutex_);
    if (!file_) return;
    track->open(file_, number_, slot);
  }
  use(*track);
}

void Timeline::show(size_t slot, const Slice& slice) {
  if (!on_.load()) return;
  std::atomic<Track*>& entry = (*tracks_.load())[slot % kTracks];
  if (Track* none = entry.load(); !none) {
    auto made = std::make_unique<Track>();
    if (entry.compare_exchange_strong(none, made.get())) std::ignore = made.release();
  }
  showIfTracked(slot, slice);
}

void Timeline::showIfTracked(size_t slot, const Slice& slice) {
  onTrack(slot, [&](Track& track) { track.show(slice); });
}

void Timeline::clear(size_t slot, const void* executor) {
  onTrack(slot, [&](Track& track) { track.clear(executor); });
}

void Timeline::mark(size_t slot, std::string_view name, std::string_view detail) {
  onTrack(slot, [&](Track& track) { track.mark(name, detail); });
}

void Timeline::markChild(size_t slot, uint64_t child) {
  onTrack(slot, [&](Track& track) { track.markChild(child); });
}

}  // namespace ga
