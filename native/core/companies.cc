#include "core/companies.h"

#include <algorithm>

#include "core/durations.h"

namespace ga {
namespace {

void takeOldest(TaskQueue& queue, size_t most, const Scheduler& scheduler, std::vector<Task*>& into) {
  for (Task* task = nullptr; most > 0 && (task = queue.pop(TaskQueue::End::Oldest, scheduler)); --most)
    into.push_back(task);
}

}  // namespace

Companies::Company* Companies::find(const Key& key) const {
  const auto found = std::ranges::find_if(live_, [&](const Company* company) { return company->key_ == key; });
  return found == live_.end() ? nullptr : *found;
}

int Companies::countAvailable(const Company& company) {
  return static_cast<int>(std::ranges::count_if(company.hosts_, &Host::isAvailable));
}

bool Companies::offer(const Key& key, Task& task, int leastHosts) {
  if (!hasAny_.load()) return false;
  const Guard guard(mutex_);
  Company* const company = find(key);
  if (!company || countAvailable(*company) < leastHosts) return false;
  push(*company, task);
  return true;
}

bool Companies::offerToBatch(const Key& key, Task& task, int slots) {
  if (!hasAny_.load()) return false;
  const Guard guard(mutex_);
  Company* const company = find(key);
  if (!company) return false;
  if (company->hostsForBatch_ == 0 || company->queue.size() == 0) {
    company->hostsForBatch_ = static_cast<size_t>(slots);
    company->movedAt_ = Clock::now();
  }
  if (company->hostsForBatch_ == 0 || company->hosts_.size() < company->hostsForBatch_) return false;
  push(*company, task);
  return true;
}

void Companies::push(Company& company, Task& task) {
  company.queue.push(task);
  for (Host* host : company.hosts_) host->call();
}

Companies::Company& Companies::join(const Key& key, Host& host) {
  const Guard guard(mutex_);
  Company* company = find(key);
  if (!company) {
    if (unused_.empty()) unused_.push_back(&all_.emplace_back());
    company = live_.emplace_back(unused_.back());
    unused_.pop_back();
    company->key_ = key;
    company->hostsForBatch_ = 0;
    hasAny_.store(true);
  }
  company->hosts_.push_back(&host);
  return *company;
}

std::vector<Task*> Companies::leave(Company& company, Host& host, const Scheduler& scheduler) {
  std::vector<Task*> left;
  const Guard guard(mutex_);
  std::erase(company.hosts_, &host);
  if (!company.hosts_.empty()) return left;
  takeOldest(company.queue, SIZE_MAX, scheduler, left);
  std::erase(live_, &company);
  unused_.push_back(&company);
  hasAny_.store(!live_.empty());
  return left;
}

std::vector<Task*> Companies::takeUnserved(int wantedHosts, const Scheduler& scheduler) {
  std::vector<Task*> taken;
  const Guard guard(mutex_);
  for (Company* company : live_) takeOldest(company->queue, countUnserved(*company, wantedHosts), scheduler, taken);
  return taken;
}

size_t Companies::countUnserved(Company& company, int wantedHosts) {
  if (!company.queue.hasBacklog()) return 0;
  if (company.hostsForBatch_ == 0) {
    const int available = countAvailable(company);
    return available == 0 ? SIZE_MAX : available < wantedHosts ? 1 : 0;
  }
  const Time now = Clock::now();
  const size_t size = company.queue.size();
  if (size < std::exchange(company.sizeAtLastLook_, size)) company.movedAt_ = now;
  const bool isStalled = now - company.movedAt_ >= kPatienceInBatch;
  if (isStalled) company.hostsForBatch_ = company.hosts_.size() + 1;
  return company.hosts_.size() < company.hostsForBatch_ && (wantedHosts > 0 || isStalled) ? 1 : 0;
}

void Companies::callAll() {
  const Guard guard(mutex_);
  for (const Company* company : live_) {
    for (Host* host : company->hosts_) host->call();
  }
}

size_t Companies::size() {
  size_t total = 0;
  visitQueues([&](const TaskQueue& queue) { total += queue.size(); });
  return total;
}

}  // namespace ga
