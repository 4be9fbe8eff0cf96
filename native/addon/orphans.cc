#include "addon/orphans.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <thread>

#include "core/durations.h"
#include "core/thread_limit.h"

namespace ga {
namespace {

/// None where the system does not tell.
std::vector<pid_t> childrenOfThread(const std::string& folder) {
  std::ifstream file(folder + "/children");
  return {std::istream_iterator<pid_t>(file), {}};
}

bool hasAnyChild() {
  siginfo_t unused{};
  return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// False if none is left.
bool reapEnded(std::vector<pid_t>& children) {
  std::erase_if(children, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
  return !children.empty();
}

}  // namespace

std::vector<pid_t> childProcessesOf(uv_loop_t& loop, bool onlyReferenced) {
  struct Search {
    bool onlyReferenced;
    std::vector<pid_t> found{};
  } search{onlyReferenced};
  const auto visit = [](uv_handle_t* handle, void* data) {
    auto& self = *static_cast<Search*>(data);
    if (handle->type != UV_PROCESS || !uv_is_active(handle) || (self.onlyReferenced && !uv_has_ref(handle))) return;
    self.found.push_back(reinterpret_cast<uv_process_t*>(handle)->pid);
  };
  uv_walk(&loop, visit, &search);
  return std::move(search.found);
}

void Orphans::note(uv_loop_t& loop) {
  if (!hasAnyChild()) return;
  own_ = childProcessesOf(loop, false);
  uv_fs_t listing{};
  uv_fs_scandir(nullptr, &listing, "/proc/self/task", 0, nullptr);
  for (uv_dirent_t thread{}; uv_fs_scandir_next(&listing, &thread) == 0;) {
    const std::string folder = std::string("/proc/self/task/") + thread.name;
    if (auto children = childrenOfThread(folder); !children.empty()) ofThreads_[folder] = std::move(children);
  }
  uv_fs_req_cleanup(&listing);
}

void Orphans::adopt() {
  if (!hasAnyChild()) return;
  // A lane whose heap is full has had no time to note any.
  std::vector<pid_t> orphans = childrenOfThread("/proc/thread-self");
  if (orphans.empty()) orphans = own_;
  for (const auto& [thread, children] : ofThreads_) {
    if (access(thread.c_str(), F_OK) != 0) orphans.insert(orphans.end(), children.begin(), children.end());
  }
  if (!reapEnded(orphans)) return;
  std::thread reaper = tryThread([left = std::move(orphans)]() mutable {
    while (reapEnded(left)) std::this_thread::sleep_for(kOrphanCheck);
  });
  if (reaper.joinable()) reaper.detach();
}

}  // namespace ga
