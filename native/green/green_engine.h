#pragma once

#include <atomic>
#include <memory>

#include "core/engine.h"
#include "core/shape.h"

namespace ga {

/// Green threads: each carrier has a stack of its own, and the shape's workers take turns to run them.
std::unique_ptr<Engine> makeGreenEngine(const Shape& shape, std::atomic<Pressure>& pressure);

}  // namespace ga
