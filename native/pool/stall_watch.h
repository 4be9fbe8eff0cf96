#pragma once

#include "core/durations.h"

namespace ga {

/// What the monitor has seen of the tasks that wait for a lane.
struct Stall {
  /// Since when no further lane could be had for them. kNever while one can.
  Time limitedSince = kNever;
  /// When a tied lane last came free.
  Time lastRelief{};
  Time lastGrowth{};
  /// Since when a lane has been starting, with none arriving. kNever if none is.
  Time startingSince = kNever;
  /// maxLanes leaves room for more lanes than are allowed so far.
  bool mayGrow = false;
  /// Most of the tied lanes are in a sleep, and so will probably come free.
  bool isMostlySleeping = false;
  /// Every lane is blocked, and no timer, I/O or running task could change that.
  bool isStuck = false;
  bool hasWarned = false;
};

enum class Verdict : uint8_t {
  Wait,
  Grow,         // Allow more lanes.
  Warn,         // Tell the user why tasks wait.
  GiveUp,       // Nothing can free a lane.
  FailToStart,  // The lanes that were asked for are not coming.
};

inline Verdict judge(const Stall& stall, Time now) {
  const auto hasLasted = [now](Time since, Duration time) { return since != kNever && now - since >= time; };
  if (hasLasted(stall.startingSince, kLongestLaunch)) return Verdict::FailToStart;
  const Time unrelievedSince = std::max(stall.limitedSince, stall.lastRelief);
  if (stall.mayGrow) {
    const bool isDue = stall.isMostlySleeping
                           ? hasLasted(std::max(unrelievedSince, stall.lastGrowth), kGrowBehindSleepers)
                           : hasLasted(unrelievedSince, kGrowAfter);
    if (isDue) return Verdict::Grow;
  } else if (stall.isStuck && hasLasted(stall.limitedSince, kGiveUpAfter)) {
    return Verdict::GiveUp;
  }
  return !stall.hasWarned && hasLasted(unrelievedSince, kWarnAfter) ? Verdict::Warn : Verdict::Wait;
}

}  // namespace ga
