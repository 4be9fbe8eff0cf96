// The calls for arenas, debug schedulers and the runtime as a whole.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "tbb/tbb_engine.h"

namespace ga {
namespace {

Shape toShape(Napi::Value value) {
  const auto given = value.As<Napi::Object>();
  return {toInt(given.Get("maxConcurrency")),
          toInt(given.Get("reservedSlots")),
          static_cast<Priority>(toInt(given.Get("priority"))),
          toInt(given.Get("numaNode")),
          toInt(given.Get("coreType")),
          toInt(given.Get("maxThreadsPerCore"))};
}

Napi::Value fromStats(const Napi::CallbackInfo& info, const Stats& stats) {
  auto result = Napi::Object::New(info.Env());
  result["queued"] = number(info, stats.queued);
  result["running"] = number(info, stats.running);
  result["waiting"] = number(info, stats.waiting);
  result["completed"] = number(info, stats.completed);
  result["failed"] = number(info, stats.failed);
  result["cancelled"] = number(info, stats.cancelled);
  result["steals"] = number(info, stats.steals);
  result["suspensions"] = number(info, stats.suspensions);
  result["preemptions"] = number(info, stats.preemptions);
  result["lanes"] = number(info, stats.lanes);
  return result;
}

}  // namespace

void Binding::exportSchedulers(Napi::Object exports) {
  exportCall(exports, "makeArena",
             [this](Arguments info) { return number(info, client_.hold(runtime_->makeArena(toShape(info[0])))); });
  exportCall(exports, "makeDebugScheduler", [this](Arguments info) {
    std::optional<uint64_t> seed;
    if (info[0].IsNumber()) seed = static_cast<uint64_t>(toDouble(info[0]));
    return number(info, client_.hold(runtime_->makeDebugScheduler(seed)));
  });
  exportCall(exports, "currentArena", [this](Arguments info) {
    Scheduler* const current = client_.currentScheduler(starter());
    return number(
        info, current && current->kind() == Scheduler::Kind::Arena ? client_.hold(Ref<Scheduler>(current)) : kNoHandle);
  });
  exportCall(exports, "maxConcurrencyOf",
             [this](Arguments info) { return number(info, held<Scheduler>(info[0]).shape().maxConcurrency); });
  exportCall(exports, "reservedSlotsOf",
             [this](Arguments info) { return number(info, held<Scheduler>(info[0]).shape().reservedSlots); });
  exportCall(exports, "enter",
             [this](Arguments info) { return number(info, client_.enter(held<Scheduler>(info[0]), starter())); });
  exportCall(exports, "leave", [this](Arguments info) { return number(info, client_.leave()); });
  exportCall(exports, "hasEntered", [this](Arguments info) { return boolean(info, client_.hasEntered()); });
  exportCall(exports, "isInside",
             [this](Arguments info) { return boolean(info, client_.isInside(held<Scheduler>(info[0]), starter())); });
  exportCall(exports, "setPaused", [this](Arguments info) { held<Scheduler>(info[0]).setPaused(info[1].ToBoolean()); });
  exportCall(exports, "initialize", [this](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::KeepsAlive,
                  [&](const Ref<Future>& future) { runtime_->initialize(held<Scheduler>(info[0]), future); });
  });
  exportCall(exports, "idle", [this](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::KeepsAlive,
                  [&](const Ref<Future>& future) { held<Scheduler>(info[0]).ledger().whenIdle(future); });
  });
  exportCall(exports, "close", [this](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::KeepsAlive,
                  [&](const Ref<Future>& future) { runtime_->close(held<Scheduler>(info[0]), future); });
  });

  exportCall(exports, "addObserver", [this](Arguments info) {
    const auto function = [this](Napi::Value id) { return id.IsNumber() ? &client_.function(toInt(id)) : nullptr; };
    return number(info,
                  held<Scheduler>(info[0]).observers().add({0, function(info[1]), function(info[2]), takeOutgoing()}));
  });
  exportCall(exports, "removeObserver", [this](Arguments info) {
    held<Scheduler>(info[0]).observers().remove(static_cast<uint32_t>(toInt(info[1])));
  });
  exportCall(exports, "observersOf", [this](Arguments info) {
    return array(info, held<Scheduler>(info[0]).observers().list(), [&](const Observer& observer) {
      return array(info, std::array{observer.onEntry, observer.onExit},
                   [&](const Function* function) { return number(info, function ? function->id() : -1); });
    });
  });
}

void Binding::exportRuntime(Napi::Object exports) {
  exportCall(exports, "workers", [this](Arguments info) { return number(info, runtime_->green().slots()); });
  exportCall(exports, "sweep", [this](Arguments) { runtime_->pool().patrolSoon(); });
  exportCall(exports, "stats", [this](Arguments info) {
    return fromStats(info, runtime_->pool().stats(info[0].IsNumber() ? &held<Scheduler>(info[0]) : nullptr));
  });
  exportCall(exports, "limitParallelism",
             [this](Arguments info) { return number(info, client_.hold(limitParallelism(toInt(info[0])))); });
  exportCall(exports, "countCpus", [](Arguments info) { return number(info, countCpus(toShape(info[0]))); });
  exportCall(exports, "topology", [](Arguments info) {
    const Topology topology = findTopology();
    const auto toNumber = [&](int id) { return number(info, id); };
    auto result = Napi::Object::New(info.Env());
    result["numaNodes"] = array(info, topology.numaNodes, toNumber);
    result["coreTypes"] = array(info, topology.coreTypes, toNumber);
    result["tbbVersion"] = topology.version;
    return result;
  });
}

}  // namespace ga
