#include "pool/patrol.h"

#include "debug/director.h"
#include "pool/demand.h"
#include "pool/lane_pool.h"
#include "pool/standstill.h"

namespace ga {

Monitor::Report Patrol::run() {
  Monitor::Report report;
  report.due = std::min({sweep(), putToRest(), pool_.overruns().check(), pool_.warmUps().check()});
  for (const Ref<Scheduler>& scheduler : pool_.registry().list()) {
    report.busy = checkCompanies(*scheduler) || report.busy;
    report.busy = checkQueues(*scheduler) || report.busy;
    report.due = std::min(report.due, checkDeadlock(*scheduler));
    if (!scheduler->lacksThread()) continue;
    scheduler->retryThread();
    report.due = std::min(report.due, Clock::now() + kShortageCheck);
  }
  report.due = std::min(report.due, shortage_.check());
  return report;
}

/// Finds further hosts for companies whose own do not get to their tasks. True if any is queued.
bool Patrol::checkCompanies(Scheduler& scheduler) {
  if (scheduler.isPaused() || scheduler.companies.size() == 0) return false;
  const bool isLaneAtHand = scheduler.synchronous.size() == 0 && !pool_.isShort() && scheduler.vacancies() > 0 &&
                            pool_.seats().hasLaneToSpare(scheduler);
  for (Task* task : scheduler.companies.takeUnserved(isLaneAtHand ? scheduler.slots() : 0, scheduler))
    scheduler.enqueueForEmptyLane(*task);
  return true;
}

/// Recruits for queues that the lanes have not emptied. True if it needs another look within a tick.
bool Patrol::checkQueues(Scheduler& scheduler) {
  const bool hasListener = scheduler.asyncWork() > 0 && scheduler.crew.listening.load() > 0;
  if (hasListener) pool_.locked([&](Staffing& staffing) { staffing.wakeListener(scheduler); });
  if (demand(pool_.seats(), scheduler) == 0)
    return hasListener || (scheduler.crew.searching.load() > 0 && scheduler.queued() > 0);
  if (!hasBacklog(scheduler)) return true;
  pool_.locked([&](Staffing& staffing) { staffing.rebalance(&scheduler); });
  // The next lane to come free is recruited without the monitor.
  return hasListener || !pool_.isShort();
}

bool Patrol::hasBacklog(Scheduler& scheduler) const {
  bool backlog = false;
  scheduler.visitQueues([&](TaskQueue& queue) { backlog = queue.hasBacklog() || backlog; });
  for (const auto& seat : pool_.seats().all()) {
    if (seat->scheduler.load() == &scheduler) backlog = seat->queue.hasBacklog() || backlog;
  }
  return backlog;
}

/// Frees the schedulers that are closed or out of reach. Returns when to look again.
Time Patrol::sweep() {
  Time due = kNever;
  const auto isDone = [&](Staffing& staffing, Scheduler& scheduler) {
    if (!(scheduler.isClosed() || scheduler.isUnique()) || !scheduler.isQuiet()) return false;
    if (scheduler.hasOwnLanes()) staffing.own.disband(scheduler);
    if (isStaffed(scheduler)) return false;
    // Stopping its engine would wait for them, and one may not get the slot that it needs to end for a long time.
    if (!scheduler.hasCarriers()) return true;
    due = Clock::now() + kSweepCheck;
    return false;
  };
  const std::vector<Ref<Scheduler>> swept = pool_.locked([&](Staffing& staffing) {
    return pool_.registry().sweep([&](Scheduler& scheduler) { return isDone(staffing, scheduler); });
  });
  for (const Ref<Scheduler>& scheduler : swept) scheduler->stopEngine();
  return due;
}

/// Frees the threads of schedulers that have no work. Returns when to look again.
Time Patrol::putToRest() {
  Time due = kNever;
  const auto isIdle = [&](Scheduler& scheduler) {
    if (scheduler.isClosed() || scheduler.isUnique()) return false;  // It is about to be swept.
    if (!scheduler.isQuiet() || scheduler.crew.residents.load() > 0) return false;
    if (scheduler.sequencer() && !scheduler.timers().empty()) return false;  // The monitor moves its clock.
    if (!isStaffed(scheduler) && !scheduler.hasCarriers()) return true;
    due = Clock::now() + kSweepCheck;
    return false;
  };
  for (const Ref<Scheduler>& scheduler : pool_.locked([&](Staffing&) { return pool_.registry().rest(isIdle); }))
    scheduler->stopIdleEngine();
  return due;
}

bool Patrol::isStaffed(const Scheduler& scheduler) const {
  return std::ranges::any_of(pool_.seats().all(), [&](const auto& seat) {
    return seat->scheduler.load() == &scheduler || seat->home.load() == &scheduler;
  });
}

/// A debug scheduler that has no step to take is deadlocked if no thread of the runtime can wake by itself.
Time Patrol::checkDeadlock(const Scheduler& scheduler) {
  Director* const director = Director::of(scheduler);
  if (!director) return kNever;
  const bool hasTimer = director->passTime();
  const bool isStalled = director->isStalled();
  if (isStalled && standsStill(runtime_, Queued::MayRun) && director->isStalled()) director->breakDeadlock();
  return hasTimer || isStalled ? Clock::now() + kDeadlockCheck : kNever;
}

}  // namespace ga
