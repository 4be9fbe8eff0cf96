#pragma once

namespace ga {

class Runtime;

enum class Queued : bool { MayRun, LackLanes };

/// No thread of the runtime can wake by itself, so nothing will happen in it any more. With `LackLanes`, queued tasks
/// are no sign of life, and nor is the owner if the lanes wait only for tasks.
bool standsStill(Runtime& runtime, Queued queued);

}  // namespace ga
