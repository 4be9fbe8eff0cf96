#pragma once

// How a thread waits on a debug scheduler. It parks and resumes its slot as anywhere else, but goes on
// only when the director gives it the floor. Both return false if the thread is terminated first.

#include "client/blocking.h"
#include "debug/director.h"

namespace ga {

bool takeFloor(Director& director, Blocking& thread);
/// For the future in `sleeper.awaited`. The director's answer is left in `sleeper`.
bool waitDirected(Director& director, Blocking& thread, Director::Sleeper& sleeper);

}  // namespace ga
