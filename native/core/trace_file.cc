#include "core/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace ga {

Ref<TraceFile> TraceFile::create(const std::string& path, int& error) {
  constexpr mode_t kForAnyone = 0666;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, kForAnyone);
  // It is emptied only once it is ours. A pipe or a device cannot be, and need not.
  const bool isOurs = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  if (!isOurs || (ftruncate(descriptor, 0) != 0 && errno != EINVAL)) {
    error = errno;
    if (descriptor >= 0) ::close(descriptor);
    return nullptr;
  }
  Ref<TraceFile> file = makeRef<TraceFile>(descriptor);
  file->write("[\n");
  return file;
}

void TraceFile::write(std::string_view events) {
  const Guard guard(mutex_);
  put(events);
}

void TraceFile::put(std::string_view text) {
  while (descriptor_ >= 0 && error_ == 0 && !text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written >= 0) text.remove_prefix(static_cast<size_t>(written));
    if (written < 0 && errno != EINTR) error_ = errno;
  }
}

int TraceFile::close() {
  const Guard guard(mutex_);
  // JSON allows no comma after the last element.
  put(R"({"ph":"M","pid":1,"name":"process_sort_index","args":{"sort_index":0}}])"
      "\n");
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  return error_;
}

}  // namespace ga
