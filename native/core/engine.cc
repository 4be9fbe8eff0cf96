#include "core/engine.h"

namespace ga {

// Not inline, so that ThreadSanitizer sees the release even when the engine is built without it.
void Carrier::runAndRelease(Carrier* carrier, Engine& engine) { Ref<Carrier>::adopt(carrier)->run(engine); }

}  // namespace ga
