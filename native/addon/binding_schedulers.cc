// The calls for arenas, debug schedulers and the runtime as a whole.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/shelf.h"
#include "tbb/tbb_engine.h"

namespace ga {
namespace {

Shape toShape(Napi::Value value) {
  const auto given = value.As<Napi::Object>();
  return {.maxConcurrency = toInt(given.Get("maxConcurrency")),
          .reservedSlots = toInt(given.Get("reservedSlots")),
          .priority = static_cast<Priority>(toInt(given.Get("priority"))),
          .numaNode = toInt(given.Get("numaNode")),
          .coreType = toInt(given.Get("coreType")),
          .threadsPerCore = toInt(given.Get("maxThreadsPerCore")),
          .lanes = toInt(given.Get("lanes")),
          .maxPending = static_cast<int64_t>(toDouble(given.Get("maxPending"))),
          .restarts = given.Get("restart").ToBoolean()};
}

}  // namespace

void Binding::exportSchedulers(Napi::Object exports) {
  exportCall(exports, "makeArena", [this](Arguments info) {
    return number(info, handles_.hold(runtime_->makeArena(toShape(info[0]), takeChore(info[1]))));
  });
  exportCall(exports, "makeDebugScheduler", [this](Arguments info) {
    std::optional<uint64_t> seed;
    if (info[0].IsNumber()) seed = static_cast<uint64_t>(toDouble(info[0]));
    return number(info, handles_.hold(runtime_->makeDebugScheduler(seed)));
  });
  exportCall(exports, "currentArena", [this](Arguments info) {
    Scheduler* const current = client_.currentScheduler(starter());
    return number(info, current && current->kind() == Scheduler::Kind::Arena ? handles_.hold(Ref<Scheduler>(current))
                                                                             : kNoHandle);
  });
  exportCall(exports, "isDirected",
             [this](Arguments info) { return boolean(info, client_.directorFor(starter()) != nullptr); });
  exportCall(exports, "maxConcurrencyOf",
             [this](Arguments info) { return number(info, held<Scheduler>(info[0]).shape().maxConcurrency); });
  exportCall(exports, "reservedSlotsOf",
             [this](Arguments info) { return number(info, held<Scheduler>(info[0]).shape().reservedSlots); });
  exportCall(exports, "enter",
             [this](Arguments info) { return number(info, client_.enter(held<Scheduler>(info[0]), starter())); });
  exportCall(exports, "leave", [this](Arguments info) { return number(info, client_.leave()); });
  exportCall(exports, "hasEntered",
             [this](Arguments info) { return boolean(info, client_.blocking().entered() != nullptr); });
  exportCall(exports, "isInside",
             [this](Arguments info) { return boolean(info, client_.isInside(held<Scheduler>(info[0]), starter())); });
  exportCall(exports, "setPaused", [this](Arguments info) { held<Scheduler>(info[0]).setPaused(info[1].ToBoolean()); });
  exportCall(exports, "initialize", [this](Arguments info) {
    return expect(info, makeRef<Request>(Request::Manner{.mustBeObserved = true}), Interest::KeepsAlive,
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
    return number(info, held<Scheduler>(info[0]).observers().add({0, takeChore(info[1]), takeChore(info[2])}));
  });
  exportCall(exports, "removeObserver", [this](Arguments info) {
    held<Scheduler>(info[0]).observers().remove(static_cast<uint32_t>(toInt(info[1])));
  });
  exportCall(exports, "observersOf", [this](Arguments info) {
    return array(info, held<Scheduler>(info[0]).observers().list(), [&](const Observer& observer) {
      return array(info, std::array{&observer.onEntry, &observer.onExit}, [&](const Chore* chore) -> Napi::Value {
        if (!chore->function) return info.Env().Undefined();
        const Ref<Shelf> arguments = makeRef<Shelf>();
        arguments->put({0, 1, chore->arguments});
        return array(info, std::array{chore->function->id(), handles_.hold(arguments)},
                     [&](int32_t value) { return number(info, value); });
      });
    });
  });
}

void Binding::exportRuntime(Napi::Object exports) {
  exportCall(exports, "workers", [this](Arguments info) { return number(info, runtime_->green().slots()); });
  exportCall(exports, "maxLanes", [this](Arguments info) { return number(info, runtime_->pool().seats().maxLanes()); });
  exportCall(exports, "sweep", [this](Arguments) {
    runtime_->pool().registry().noteReleased();
    runtime_->pool().patrolSoon();
  });
  exportCall(exports, "limitParallelism",
             [this](Arguments info) { return number(info, handles_.hold(limitParallelism(toInt(info[0])))); });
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
