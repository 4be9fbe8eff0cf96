#include "pool/shortage.h"

#include "pool/demand.h"
#include "pool/standstill.h"
#include "runtime/runtime.h"

namespace ga {
namespace {

/// It waits only because tasks of different fates share no lane, and not because the user has asked for that.
bool hasTaskKeptApart(TaskQueue& queue) {
  constexpr size_t kMostLooked = 64;
  return std::ranges::any_of(queue.oldest(kMostLooked),
                             [](const Ref<Task>& task) { return !task->has(TaskFlag::Dedicated); });
}

/// Held tasks wait beside idle lanes on purpose.
bool hasIdleLane(const Seats& seats, Scheduler& scheduler) {
  return !scheduler.hasHeldWork() && std::ranges::any_of(seats.all(), [&](const auto& seat) {
    return seat->role.load() == Role::Idle && seat->home.load() == scheduler.asHome();
  });
}

/// No child has left the queue for a while, so their parents may be what takes up the lanes.
bool haveChildrenStalled(Scheduler& arena, Time now) {
  Crew& crew = arena.crew;
  const size_t children = arena.synchronous.nested.size();
  const size_t before = std::exchange(crew.queuedChildren, children);
  if (before == 0 || children < before) crew.childrenMovedAt = now;
  return now - crew.childrenMovedAt >= kGrowAfter;
}

}  // namespace

Result couldNotStart(const std::string& cause) {
  return {Outcome::LaneLost, Message::ofText("it could not start: " + cause)};
}

Time Shortage::check() {
  const Schedulers needy = findNeedy();
  const Time now = Clock::now();
  Seats& seats = pool_.seats();
  if (needy.empty() && !pool_.isShort()) {
    shortSince_ = stall_.startingSince = kNever;
    seats.allowExtra(std::clamp(seats.occupied() + 1 - seats.usualOccupancy(), 0, seats.extra()));
    if (seats.extra() == 0) stall_.limitedSince = kNever;
    return kNever;
  }
  shortSince_ = std::min(shortSince_, now);
  const bool isExhausted = pool_.supply().starved.load() != nullptr ||
                           std::ranges::any_of(needy, [](auto& each) { return each->crew.areAllResidentsTied(); });
  if (isExhausted && pool_.supply().hasNewWait.exchange(false)) askTiedLanesToHelp();
  if (now < lastLook_ + kShortageCheck) return lastLook_ + kShortageCheck;
  lastLook_ = now;

  observe(needy, now);
  if (addResidents(needy, stall_.isStuck, now)) stall_.isStuck = false;
  if (reclaim_.check(stall_, now)) stall_.isStuck = false;
  switch (judge(stall_, now)) {
    case Verdict::Wait:
      break;
    case Verdict::Grow:
      grow();
      break;
    case Verdict::Warn:
      stall_.hasWarned = !needy.empty();
      if (needy.empty()) break;
      runtime_.owner().orders().warn("Tasks have been waiting for a lane for " + std::to_string(kWarnAfter / 1s) +
                                     " s, because " + explain(*needy.front()));
      break;
    case Verdict::GiveUp:
      giveUp(needy);
      break;
    case Verdict::FailToStart:
      stall_.startingSince = now;
      // An owner that is blocked does not hear of a thread that dies before it has loaded the addon.
      for (const Ref<Scheduler>& scheduler : needy) {
        if (scheduler->crew.engaged() + scheduler->crew.overrunning.load() > 0) continue;
        scheduler->endQueued(
            {Outcome::LaneLost,
             Message::ofText("it did not start within " + std::to_string(kLongestLaunch / 1ms) +
                             " ms. A preloaded module may have thrown on it, or resourceLimits may be too small. "
                             "Await the task instead of waiting for it, and the error names the cause")});
      }
      break;
  }
  return now + kShortageCheck;
}

Shortage::Schedulers Shortage::findNeedy() {
  Schedulers needy;
  const bool isShort = pool_.isShort();
  pool_.registry().visitFrom(0, [&](Scheduler& scheduler) {
    const bool mayLack = isShort || scheduler.hasOwnLanes();
    if (mayLack && (scheduler.hasHeldWork() || lacksLane(scheduler))) needy.emplace_back(&scheduler);
  });
  return needy;
}

/// Those of every scheduler that has tasks queued, since the last look.
bool Shortage::haveSlotsBeenBusy(Time now) {
  constexpr double kBusyShare = 0.8;
  bool areBusy = true;
  pool_.registry().visitFrom(0, [&](Scheduler& scheduler) {
    if (scheduler.hasOwnLanes() || scheduler.queued() == 0) return;
    const Duration total = scheduler.usage().taken;
    const Duration taken = total - std::exchange(scheduler.crew.slotTime, total);
    const Duration span = now - std::exchange(scheduler.crew.slotTimeAt, now);
    areBusy = areBusy && taken >= kBusyShare * scheduler.slots() * span;
  });
  return areBusy;
}

void Shortage::observe(const Schedulers& needy, Time now) {
  const Seats& seats = pool_.seats();
  if (pool_.supply().hasRelief.exchange(false)) stall_.lastRelief = now;
  const bool areSlotsBusy = haveSlotsBeenBusy(now);
  bool canLaunch = true;
  const Time lastNews = pool_.locked([&](Staffing& staffing) {
    staffing.outlook = {now - shortSince_ < kShortageCheck, stall_.lastRelief == now,
                        areSlotsBusy ? now + 3 * kShortageCheck : now};
    staffing.rebalance(nullptr);
    canLaunch = !staffing.launcher.isFailing();
    return staffing.launcher.lastNews();
  });
  int starting = 0;
  int sleeping = 0;
  for (const auto& seat : seats.all()) {
    const Role role = seat->role.load();
    starting += role == Role::Starting ? 1 : 0;
    sleeping += role == Role::Tied && seat->waitsFor.load() == WaitsFor::Time ? 1 : 0;
  }
  // A busy owner will get round to starting them.
  const bool isStarting = starting > 0 && !runtime_.owner().orders().hasStarts();
  stall_.startingSince = isStarting ? std::max(std::min(stall_.startingSince, now), lastNews) : kNever;

  const bool isSharedLimited = std::ranges::any_of(needy, [&](const Ref<Scheduler>& each) {
    return !each->hasOwnLanes() &&
           (each->hasHeldWork() ? !seats.mayTieUpLane() : pool_.supply().starved.load() != nullptr);
  });
  const bool isOwnLimited = starting == 0 && std::ranges::any_of(needy, &Scheduler::hasOwnLanes);
  if (isSharedLimited || isOwnLimited) {
    stall_.limitedSince = std::min(stall_.limitedSince, now);
  } else if (seats.extra() == 0 && canLaunch) {
    stall_.limitedSince = kNever;
  }
  stall_.mayGrow = isSharedLimited && canLaunch && seats.usualOccupancy() + seats.extra() < seats.mostShared();
  stall_.isMostlySleeping = 2 * sleeping >= std::max(seats.occupied(), 1);
  stall_.isStuck = (isSharedLimited || isOwnLimited) && standsStill(runtime_, Queued::LackLanes) &&
                   std::ranges::none_of(needy, [&](const Ref<Scheduler>& each) { return hasIdleLane(seats, *each); });
}

// When thieves have spread a chain of waits over every lane, the end of the chain has no lane left.
// Any of the waiters can run it.
void Shortage::askTiedLanesToHelp() {
  for (const auto& seat : pool_.seats().all()) {
    if (seat->role.load() != Role::Tied || !seat->mayHelp.load()) continue;
    seat->askedToHelp.store(true);
    seat->address.inbox.alert();
  }
}

void Shortage::grow() {
  Seats& seats = pool_.seats();
  const int step = stall_.isMostlySleeping ? 1 : runtime_.green().slots();
  seats.allowExtra(std::max(seats.extra(), seats.occupied() - seats.usualOccupancy()) + step);
  stall_.lastGrowth = lastLook_;
  pool_.locked([](Staffing& staffing) { staffing.rebalance(nullptr); });
}

/// Several lanes of one arena hold only caches, so there may be one more for tasks that the others cannot take.
bool Shortage::addResidents(const Schedulers& needy, bool isStuck, Time now) {
  bool hasAdded = false;
  for (const Ref<Scheduler>& arena : needy) {
    Crew& crew = arena->crew;
    const bool areAllTaken = arena->ownLanes() > 1 && crew.engaged() >= arena->allowedLanes();
    const bool isDue = isStuck || (crew.tied.load() == 0 && now - shortSince_ >= kGrowAfter);
    const bool isDueForChild = haveChildrenStalled(*arena, now) || isDue;
    const bool isNeeded = (isDueForChild && hasTaskKeptApart(arena->synchronous.nested)) ||
                          (isDue && hasTaskKeptApart(arena->synchronous.roots));
    if (!areAllTaken || !isNeeded) continue;
    crew.childrenMovedAt = now;
    hasAdded = true;
    pool_.locked([&](Staffing& staffing) {
      crew.extraLanes.fetch_add(1);
      staffing.rebalance(arena.get());
    });
  }
  return hasAdded;
}

/// As few fail as may be enough: children first, since that frees their parents' lanes.
void Shortage::giveUp(const Schedulers& needy) {
  Seats& seats = pool_.seats();
  const auto hasHeldWork = [](const Ref<Scheduler>& each) { return each->hasHeldWork(); };
  if (seats.extra() != Seats::kEverySeat && std::ranges::any_of(needy, hasHeldWork)) {
    seats.allowExtra(Seats::kEverySeat);
    return;
  }
  const bool hasChildren = std::ranges::any_of(needy, [](const Ref<Scheduler>& each) {
    return each->synchronous.nested.size() + each->async.nested.size() > 0;
  });
  for (const Ref<Scheduler>& scheduler : needy) {
    scheduler->endQueued({Outcome::Limit, Message::ofText("nothing could free a lane for it: " + explain(*scheduler))},
                         [&](const TaskQueue& queue) {
                           return !hasChildren || &queue == &scheduler->synchronous.nested ||
                                  &queue == &scheduler->async.nested;
                         });
  }
}

std::string Shortage::explain(const Scheduler& scheduler) {
  const std::string failure = pool_.locked([](Staffing& staffing) { return staffing.launcher.failure(); });
  if (!failure.empty()) return "the lanes are all taken, and a further one could not start: " + failure;
  const std::string seats = "maxLanes is " + std::to_string(pool_.seats().maxLanes());
  if (!scheduler.hasOwnLanes()) {
    return seats +
           ". A task keeps a lane while it blocks in wait(), and so does one that is dedicated or has a timeout or a "
           "signal of its own. Have fewer of those at once, or raise maxLanes with init()";
  }
  if (scheduler.crew.residents.load() < scheduler.ownLanes())
    return seats + ", and other lanes leave none for its arena. Close an arena, or raise maxLanes with init()";
  return "every lane of its arena is blocked in wait(), or has other tasks while this one needs an empty lane. Await "
         "instead, start it in another arena, or give this one more lanes";
}

}  // namespace ga
