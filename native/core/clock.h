#pragma once

#include <chrono>

namespace ga {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;
using namespace std::chrono_literals;

inline constexpr Time kNever = Time::max();

/// Converts a user's milliseconds, capped so that adding the result to a Time cannot overflow.
inline Duration fromMilliseconds(double ms) {
  constexpr double kCentury = 100 * 365 * 24 * 3600e3;
  const std::chrono::duration<double, std::milli> capped(ms < kCentury ? ms : kCentury);
  return std::chrono::ceil<Duration>(capped);
}

}  // namespace ga
