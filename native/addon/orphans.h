#pragma once

// Only the event loop that has started a child process waits for it. When a lane ends, that loop goes, with those of
// the Workers that it has made, as tsx does for its compiler. Their children would stay as zombies. Waiting for any
// other would take its status from a loop that needs it.

#include <sys/types.h>
#include <uv.h>

#include <map>
#include <string>
#include <vector>

namespace ga {

std::vector<pid_t> childProcessesOf(uv_loop_t& loop, bool onlyReferenced);

class Orphans {
 public:
  /// On the lane, while its Workers still run.
  void note(uv_loop_t& loop);
  /// On the lane, once they have been joined. A thread then waits for the children that have lost theirs.
  void adopt();

 private:
  std::vector<pid_t> own_;
  /// By the folder that Linux has for the thread that started them.
  std::map<std::string, std::vector<pid_t>> ofThreads_;
};

}  // namespace ga
