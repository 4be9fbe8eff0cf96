#include "tbb/turnstile.h"

#include <algorithm>
#include <climits>
#include <numeric>

namespace ga {
namespace {

size_t priorityOf(const Turnstile::Account& account) { return static_cast<size_t>(account.shape.priority); }

}  // namespace

bool Turnstile::hasRoom(Pass pass) {
  const Account& account = *pass.account;
  const Shape& shape = account.shape;
  return account.serving + account.entered < shape.totalSlots() &&
         (pass.entering ? account.entered < shape.maxConcurrency : account.serving < shape.taskSlots());
}

int Turnstile::servingFrom(size_t priority) const {
  return std::accumulate(serving_.begin() + static_cast<ptrdiff_t>(priority), serving_.end(), 0);
}

/// By how many the carriers exceed what this account may be part of. A lower priority gets only the
/// CPUs that the higher ones leave.
int Turnstile::excess(const Account& account) const {
  const size_t priority = priorityOf(account);
  const int overLimit = limits_.empty() ? INT_MIN : servingFrom(0) - *limits_.begin();
  const int overCpus = servingFrom(priority + 1) == 0 ? INT_MIN : servingFrom(priority) - cpus_;
  return std::max(overLimit, overCpus);
}

bool Turnstile::mayEnter(Pass pass) const { return hasRoom(pass) && (pass.entering || excess(*pass.account) < 0); }

void Turnstile::count(Pass pass, int change) {
  Account& account = *pass.account;
  account.engine.watcher->onSlotsTaken(change);
  if (pass.entering) {
    account.entered += change;
    return;
  }
  if (account.serving == 0) active_.push_back(&account);
  account.serving += change;
  serving_[priorityOf(account)] += change;
  if (account.serving > 0) return;
  std::erase(active_, &account);
  account.pressure.store(Pressure::None);
}

/// Lets in whoever may enter now, highest priority first, and tells the arenas who has to give way.
void Turnstile::update() {
  std::vector<Waiter> admitted;
  size_t prioritiesToShare = 0;
  for (size_t priority = kPriorities; priority-- > 0;) {
    std::erase_if(waiting_[priority], [&](const Waiter& waiter) GA_REQUIRES(mutex_) {
      if (!mayEnter(waiter.pass)) {
        if (hasRoom(waiter.pass)) prioritiesToShare = std::max(prioritiesToShare, priority + 1);
        return false;
      }
      count(waiter.pass, 1);
      admitted.push_back(waiter);
      return true;
    });
  }
  for (Account* account : active_) {
    const Pressure shared = priorityOf(*account) < prioritiesToShare ? Pressure::Share : Pressure::None;
    const Pressure pressure = excess(*account) > 0 ? Pressure::Stop : shared;
    if (account->pressure.load() != pressure) account->pressure.store(pressure);
  }
  for (const Waiter& waiter : admitted) waiter.pass.account->engine.unpark(waiter.token);
}

bool Turnstile::tryEnter(Pass pass) {
  const Guard guard(mutex_);
  if (!mayEnter(pass)) return false;
  count(pass, 1);
  update();
  return true;
}

void Turnstile::enterLater(Pass pass, Carrier::Token token) {
  const Guard guard(mutex_);
  waiting_[priorityOf(*pass.account)].push_back({pass, token});
  update();
}

void Turnstile::leave(Pass pass) {
  const Guard guard(mutex_);
  count(pass, -1);
  update();
}

bool Turnstile::isUnrationed(const Account& account) {
  const Guard guard(mutex_);
  const int vacancies = account.shape.taskSlots() - account.serving;
  return account.shape.taskSlots() > 1 && excess(account) <= -vacancies;
}

void Turnstile::addLimit(int limit) {
  const Guard guard(mutex_);
  limits_.insert(limit);
  update();
}

void Turnstile::removeLimit(int limit) {
  const Guard guard(mutex_);
  limits_.erase(limits_.find(limit));
  update();
}

}  // namespace ga
