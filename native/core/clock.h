#pragma once

#include <chrono>

namespace ga {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;
using namespace std::chrono_literals;

inline constexpr Time kNever = Time::max();

/// Short enough that adding it to a Time cannot overflow.
inline constexpr Duration kForever = std::chrono::years(100);

inline Duration fromMilliseconds(double ms) {
  const std::chrono::duration<double, std::milli> exact(ms);
  return exact < kForever ? std::chrono::ceil<Duration>(exact) : kForever;
}

}  // namespace ga
