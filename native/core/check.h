#pragma once

#include <cstdio>
#include <cstdlib>

namespace ga {

/// Stops the process on a broken scheduler invariant. A user's mistake throws instead.
inline void check(bool holds, const char* invariant) {
  if (holds) [[likely]] {
    return;
  }
  std::fprintf(stderr, "green-arena: broken invariant: %s. Please report this.\n", invariant);
  std::abort();
}

}  // namespace ga
