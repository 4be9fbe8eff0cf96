#pragma once

#include <cstddef>
#include <memory>

#include "core/engine.h"

namespace ga {

inline constexpr size_t kDefaultStackSize = size_t{256} * 1024;

/// Green threads: each carrier has a stack of its own, and `workers` threads take turns to run them.
std::unique_ptr<Engine> makeGreenEngine(int workers, size_t stackSize = kDefaultStackSize);

}  // namespace ga
