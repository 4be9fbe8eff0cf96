#include "pool/standstill.h"

#include <optional>

#include "pool/demand.h"
#include "runtime/runtime.h"

namespace ga {
namespace {

bool isActive(const Scheduler& scheduler, Queued queued) {
  const Crew& crew = scheduler.crew;
  if (crew.carriers.load() > 0 || (scheduler.isPreemptive() && scheduler.natives.runners.load() > 0)) return true;
  if (scheduler.isPaused()) return false;
  return queued == Queued::MayRun ? scheduler.queued() > 0 : scheduler.async.size() > 0 && crew.sharing.load() > 0;
}

/// How often the threads have gone to sleep, or nothing if some thread may go on.
std::optional<uint64_t> countSleeps(Runtime& runtime, Queued queued) {
  bool isAnyActive = !runtime.timers().empty();
  bool ownerMatters =
      queued == Queued::MayRun || runtime.roster().countHeld() > 0 || runtime.roster().followingOthers.load() > 0;
  runtime.pool().registry().visitFrom(0, [&](Scheduler& scheduler) {
    isAnyActive = isAnyActive || isActive(scheduler, queued);
    // The owner may resume it, or leave it, or give a native task what that waits for.
    ownerMatters =
        ownerMatters || scheduler.isPaused() || scheduler.sequencer() || scheduler.natives.runners.load() > 0;
  });
  if (isAnyActive) return {};
  uint64_t sleeps = 0;
  for (const auto& seat : runtime.pool().seats().all()) {
    const Role role = seat->role.load();
    const Doorbell& doorbell = seat->address.doorbell;
    const bool hasTasks = role == Role::Serving || role == Role::Sharing || role == Role::Tied;
    if (role == Role::Away || (hasTasks && !doorbell.isHelpless())) return {};
    if (queued == Queued::LackLanes && (role == Role::Starting || role == Role::Leaving)) return {};
    ownerMatters = ownerMatters || (hasTasks && seat->waitsFor.load() != WaitsFor::Tasks);
    sleeps += doorbell.sleeps();
  }
  const Doorbell& owner = runtime.owner().address().doorbell;
  if (!ownerMatters) return sleeps;
  return owner.isHelpless() ? std::optional(sleeps + owner.sleeps()) : std::nullopt;
}

}  // namespace

// Looking twice rules out a wake-up that passes from a thread not yet seen to one seen already.
bool standsStill(Runtime& runtime, Queued queued) {
  const auto look = [&] { return runtime.pool().locked([&](Staffing&) { return countSleeps(runtime, queued); }); };
  const std::optional<uint64_t> sleeps = look();
  return sleeps && sleeps == look();
}

}  // namespace ga
