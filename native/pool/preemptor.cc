#include "pool/preemptor.h"

#include <algorithm>
#include <span>

#include "core/check.h"
#include "pool/seat.h"

namespace ga {
namespace {

/// A newcomer catches up with the others by at most this many quanta.
constexpr int kMostCredit = 20;
/// Meanwhile they still get a turn after this many rounds.
constexpr int kRoundsUntilOverdue = 3;
constexpr size_t kFew = LengthyQueue::kFew;
/// The quanta for which running tasks go on before more begin than there are slots.
constexpr int kPatience = 10;
constexpr int kQuantaInBatch = 100;

}  // namespace

Preemptor::Hog& Preemptor::find(const Seat& seat) {
  const auto found = std::find_if(hogs_.begin(), hogs_.end(), [&](const Hog& hog) { return hog.seat == &seat; });
  check(found != hogs_.end(), "a lane that overruns is known to the preemptor");
  return *found;
}

void Preemptor::add(Seat& seat, Duration service) {
  account();
  Duration lead{};
  for (const Hog& hog : hogs_) lead = std::max(lead, hog.service);
  // The rank stays with the lane, so that a series of long tasks has one credit and not one each.
  seat.rank = std::max(seat.rank, floor_ - std::min(lead, kMostCredit * quantum_)) + service;
  hogs_.push_back({.seat = &seat, .service = service, .tasksBegun = seat.tasksBegun.load()});
}

void Preemptor::remove(Seat& seat) {
  account();
  hogs_.erase(hogs_.begin() + (&find(seat) - hogs_.data()));
}

void Preemptor::noteWaiting(Seat& seat) {
  account();
  Hog& hog = find(seat);
  check(hog.state == State::Revoked, "only a revoked lane waits for its turn");
  hog.state = State::Waiting;
  hog.waitingSince = now_;
}

void Preemptor::noteExecuting(Seat& seat) {
  Hog& hog = find(seat);
  hog.state = State::Executing;
  if (hog.protectedUntil == kNever) hog.protectedUntil = Clock::now() + quantum_;
}

void Preemptor::account() {
  const Time before = std::exchange(now_, Clock::now());
  const Duration passed = now_ - before;
  debt_ = std::clamp(debt_ + (isStarved() ? passed : -passed), Duration::zero(), quantum_);
  if (hogs_.empty()) return;
  Duration lowest = Duration::max();
  for (Hog& hog : hogs_) {
    Seat& seat = *hog.seat;
    if (hog.state != State::Waiting) hog.service += passed;
    if (hog.state == State::Executing) seat.rank += passed;
    if (hog.state != State::Revoked) lowest = std::min(lowest, seat.rank);
    const unsigned begun = seat.tasksBegun.load();
    if (std::exchange(hog.tasksBegun, begun) != begun) hog.lastProgress = hog.service;
  }
  if (lowest != Duration::max()) floor_ = std::max(floor_, lowest);
}

int Preemptor::holding() const {
  return static_cast<int>(std::count_if(hogs_.begin(), hogs_.end(), [](const Hog& hog) {
    return hog.state == State::Executing || hog.state == State::Granted;
  }));
}

bool Preemptor::isStarved() const {
  return std::any_of(hogs_.begin(), hogs_.end(), [](const Hog& hog) { return hog.state == State::Waiting; }) &&
         holding() < std::max(1, scheduler_->slots() / 2);
}

Duration Preemptor::rankOf(const Hog& hog) const {
  const auto round = quantum_ * std::max<int64_t>(static_cast<int64_t>(hogs_.size()) / scheduler_->slots(), 1);
  const Duration waited = now_ - hog.waitingSince;
  return hog.state == State::Waiting && waited >= kRoundsUntilOverdue * round ? -waited : hog.seat->rank;
}

Preemptor::Hog* Preemptor::firstToGain() {
  Hog* best = nullptr;
  for (Hog& hog : hogs_) {
    if (hog.state == State::Waiting && (!best || rankOf(hog) < rankOf(*best))) best = &hog;
  }
  return best;
}

Preemptor::Hog* Preemptor::firstToLose() {
  Hog* best = nullptr;
  for (Hog& hog : hogs_) {
    if (!mayLose(hog)) continue;
    if (!best || rankOf(hog) > rankOf(*best)) best = &hog;
  }
  return best;
}

/// A hog that is on no CPU is in a system call, or has lost its CPU to the very thread that asks for a slot.
/// Left alone, it would take that CPU back until the kernel's next tick as soon as that thread paused.
Preemptor::Hog* Preemptor::firstToMakeRoom() {
  constexpr size_t kMostAsked = 16;
  for (Hog& hog : std::span(hogs_).first(hogs_.size() > 1 ? std::min(hogs_.size(), kMostAsked) : 0)) {
    if (mayLose(hog) && hog.seat->clock.standsStill()) return &hog;
  }
  return firstToLose();
}

void Preemptor::revoke(Hog& hog) {
  hog.state = State::Revoked;
  scheduler_->onPreemption(hog.seat->loan->slot());
  hog.seat->loan->revoke();
}

void Preemptor::grant(Hog& hog) {
  hog.state = State::Granted;
  hog.seat->loan->resume();
}

/// They count as fresh work, up to half the slots. The engine preempts them itself.
int Preemptor::slotsForNativeTasks() const {
  if (scheduler_->natives.runners.load() == 0) return 0;
  const Engine& engine = hogs_.front().seat->loan->engine();
  const bool waiting = engine.hasWaiting() && scheduler_->crew.readyCarriers.load() == 0;
  return std::min(engine.slotsOfUserCode() + (waiting ? 1 : 0), std::max(1, scheduler_->slots() / 2));
}

bool Preemptor::balance() {
  if (hogs_.empty()) return false;
  account();
  const auto excess = [this, left = scheduler_->slots() - slotsForNativeTasks()] {
    return scheduler_->crew.carriers.load() - left;
  };
  bool revoked = false;
  for (Hog* hog = nullptr; excess() > 0 && (hog = firstToMakeRoom()); revoked = true) revoke(*hog);
  for (Hog* hog = nullptr; excess() < 0 && (hog = firstToGain());) grant(*hog);
  return revoked;
}

void Preemptor::rotate() {
  account();
  // Fresh work gives way within a millisecond to a carrier that is ready.
  for (Hog* hog = nullptr; debt_ >= quantum_ && isStarved() && (hog = firstToGain());) {
    hog->protectedUntil = kNever;  // Until a quantum after it has the slot.
    grant(*hog);
  }
  if (now_ < rotationDue_) return;
  // The monitor is never early, and often a little late.
  rotationDue_ = now_ + quantum_ * 3 / 4;
  for (;;) {
    Hog* const gainer = firstToGain();
    Hog* const loser = firstToLose();
    if (!gainer || !loser || rankOf(*gainer) >= rankOf(*loser)) return;
    revoke(*loser);
    grant(*gainer);
  }
}

/// Every task that is preempted holds a lane, which has to start, load its modules and warm up.
Duration Preemptor::patience() {
  const size_t waiting = scheduler_->lengthy.size();
  inBatch_ = waiting > (inBatch_ ? 0 : kFew);
  const int extra = std::max(static_cast<int>(hogs_.size()) - scheduler_->slots(), 0);
  if (inBatch_) return kQuantaInBatch * quantum_ * (extra + 1);
  return kPatience * quantum_ * std::max(extra + 1 - static_cast<int>(kFew), 1);
}

void Preemptor::publishRoom(bool mayGrow) {
  Crew& crew = scheduler_->crew;
  const Duration limit = mayGrow ? patience() : Duration::max();
  int young = 0;
  int progressing = 0;
  for (const Hog& hog : hogs_) {
    // One that yields has asked for the others to begin. It would also stay young, since it may come back as a new hog.
    const bool yields = mayGrow && hog.seat->begunAtYield.load() == hog.tasksBegun;
    young += hog.service < limit && !yields ? 1 : 0;
    progressing += hog.service - hog.lastProgress < limit ? 1 : 0;
  }
  crew.roomForLengthy.store(hogs_.empty() ? Crew::kUnlimited : scheduler_->slots() - young);
  crew.maySteal.store(progressing < scheduler_->slots());
}

}  // namespace ga
