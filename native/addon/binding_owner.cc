// The calls that only the owner has.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/thread_limit.h"
#include "tbb/worker_limit.h"

namespace ga {
namespace {

/// Shares out the threads that the system allows, if those are few. Returns how many lanes there is room for.
int planThreads(int workers) {
  // libuv's pool, which ends the process if it cannot start, and the engines' monitors.
  constexpr int kKeptFree = 6;
  constexpr int kLeastWorkers = 2;
  constexpr int kEnough = 256;
  constexpr int kShareOfOneTbb = 4;
  const int enough = kEnough + 2 * kShareOfOneTbb * workers;
  const std::optional<int> left = countThreadsLeft(enough);
  if (!left) return kMostLanes;
  // The least is one lane, and a green thread for it.
  if (*left < kKeptFree + kLeastWorkers + 2) return 0;
  const int share = std::max((*left - kKeptFree) / kShareOfOneTbb, kLeastWorkers);
  const int rest = *left - kKeptFree - fixWorkers(share, *left < enough);
  return rest - std::min(workers + 1, rest / 2);
}

}  // namespace

void Binding::exportOwner(Napi::Object exports) {
  exportCall(exports, "startThreads", [this](Arguments info) { return boolean(info, runtime_->startThreads()); });
  exportCall(exports, "planThreads", [](Arguments info) { return number(info, planThreads(toInt(info[0]))); });
  exportCall(exports, "start", [this](Arguments info) {
    const auto given = info[0].As<Napi::Object>();
    Runtime::Options options;
    options.workers = toInt(given.Get("workers"));
    options.limits.usualLanes = toInt(given.Get("usualLanes"));
    options.limits.maxLanes = toInt(given.Get("maxLanes"));
    options.limits.idleTimeout = fromMilliseconds(toDouble(given.Get("idleTimeout")));
    if (given.Get("stackSize").IsNumber()) options.stackSize = static_cast<size_t>(toDouble(given.Get("stackSize")));
    options.limits.quantum = fromMilliseconds(toDouble(given.Get("quantum")));
    options.isChosen = given.Get("isChosen").ToBoolean();
    options.limits.maxQueued = static_cast<size_t>(toDouble(given.Get("maxQueued")));
    return Napi::Boolean::New(info.Env(), runtime_->start(options));
  });
  exportCall(exports, "shutDown", [this](Arguments info) {
    std::optional<Duration> timeout;
    if (info[0].IsNumber()) timeout = fromMilliseconds(toDouble(info[0]));
    return expect(info, makeRef<Request>(Request::Manner{.mustBeObserved = true}), Interest::KeepsAlive,
                  [&](const Ref<Future>& future) { runtime_->owner().shutDown(future, timeout); });
  });
  exportCall(exports, "failToStart", [this](Arguments info) {
    LanePool& pool = runtime_->pool();
    pool.failToStart(pool.seats().at(static_cast<size_t>(toInt(info[0]))), toText(info[1]));
  });
  exportCall(exports, "beginExit", [this](Arguments info) { runtime_->owner().beginExit(info[0].ToBoolean()); });
  exportCall(exports, "awaitExit", [this](Arguments info) { return boolean(info, runtime_->owner().awaitExit()); });
  exportCall(exports, "setEnvironment", [this](Arguments info) { runtime_->owner().setEnvironment(toText(info[0])); });
  exportCall(exports, "takePrintout", [this](Arguments info) {
    return array(info, runtime_->owner().takePrintout(), [&](const Printout::Piece& piece) {
      auto pair = Napi::Object::New(info.Env());
      pair["route"] = piece.route;
      pair["bytes"] = Napi::Buffer<char>::Copy(info.Env(), piece.bytes.data(), piece.bytes.size());
      return pair;
    });
  });
  // Each comes back as a new future that has failed in the same way.
  exportCall(exports, "takeFailures", [this](Arguments info) {
    return array(info, runtime_->failures().take(info[0].ToBoolean()), [&](const Ref<Future>& failure) {
      return expect(info, makeRef<Future>(), Interest::KeepsAlive,
                    [&](const Ref<Future>& copy) { copy->settle(failure->result()); });
    });
  });
}

}  // namespace ga
