#include "core/engine.h"

#include "core/check.h"

namespace ga {

void Carrier::onNoStack(Engine& /*engine*/) { check(false, "there is memory for a lane's carrier"); }

EngineWatcher& EngineWatcher::nobody() {
  static auto* const instance = new EngineWatcher;  // Never destroyed: threads may outlive static destructors.
  return *instance;
}

size_t Carrier::slotIn(const Engine& engine) const { return station ? station->slot : engine.slot(); }

// Not inline, so that ThreadSanitizer sees the release even when the engine is built without it.
void Carrier::runAndRelease(Carrier* carrier, Engine& engine) { Ref<Carrier>::adopt(carrier)->run(engine); }

}  // namespace ga
