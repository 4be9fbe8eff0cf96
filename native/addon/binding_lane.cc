// The calls for running tasks, and for the lane that runs them.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "addon/output.h"

namespace ga {

void Binding::exportRunning(Napi::Object exports) {
  const auto running = [this](Napi::Value handle) -> Task& { return client_.running(toInt(handle)); };
  exportCall(exports, "markLoaded", [this](Arguments info) { client_.markLoaded(client_.function(toInt(info[0]))); });
  exportCall(exports, "nameOf", [running](Arguments info) { return text(info, running(info[0]).name()); });
  exportCall(exports, "startTimeout", [this](Arguments info) { client_.startTimeout(toInt(info[0])); });
  exportCall(exports, "isCancelled",
             [running](Arguments info) { return boolean(info, running(info[0]).isCancelled()); });
  exportCall(exports, "watchCancellation", [this, running](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::Passive,
                  [&](const Ref<Future>& watcher) { running(info[0]).watchCancellation(watcher); });
  });
  exportCall(exports, "takeDependency", [this, running](Arguments info) {
    resetIncoming();
    putIncoming(kNoHandle, running(info[0]).takeDependency(static_cast<size_t>(toInt(info[1]))));
  });
  exportCall(exports, "refusal", [this](Arguments info) { return text(info, client_.refusal()); });
}

void Binding::exportLane(Napi::Object exports) {
  exportCall(exports, "hold", [this](Arguments info) { lane_->setHold(static_cast<Hold>(toInt(info[0]))); });
  exportCall(exports, "isResident", [this](Arguments info) { return boolean(info, lane_->seat().isResident()); });
  exportCall(exports, "isSingleLane",
             [this](Arguments info) { return boolean(info, lane_->retirement().isSingleLane()); });
  exportCall(exports, "wearOut", [this](Arguments) { lane_->retirement().wearOut(); });
  exportCall(exports, "forgetState", [this](Arguments) { lane_->retirement().forgetState(); });
  exportCall(exports, "orderParcel", [this](Arguments info) {
    return boolean(info, lane_->orderParcel(static_cast<uint64_t>(toDouble(info[0]))));
  });
  exportCall(exports, "write", [this](Arguments info) {
    const auto bytes = info[1].As<Napi::Buffer<std::byte>>();
    return number(info,
                  writeWhole(toInt(info[0]), {bytes.Data(), bytes.Length()}, [this] { return thread_.isStopping(); }));
  });
  exportCall(exports, "canNestLoop", [this](Arguments info) { return boolean(info, thread_.canNestLoop()); });
  exportCall(exports, "bury", [this](Arguments info) {
    lane_->bury();
    return boolean(info, !thread_.isStopping());
  });
  exportCall(exports, "unbury", [this](Arguments) { lane_->unbury(); });
  exportCall(exports, "turnUnderWaiter", [this](Arguments info) {
    lane_->turnUnderWaiter();
    return boolean(info, !thread_.isStopping());
  });
  exportCall(exports, "countTasks", [this](Arguments info) { return number(info, lane_->retirement().countLive()); });
  exportCall(exports, "isLive",
             [this](Arguments info) { return boolean(info, lane_->retirement().isLive(toInt(info[0]))); });
  exportCall(exports, "fault", [this](Arguments info) { lane_->fault(toInt(info[0]), toText(info[1])); });
  exportCall(exports, "noteExit", [this](Arguments) {
    if (!runtime_->isExiting()) thread_.noteChildProcesses();
  });
  exportCall(exports, "countStreams", [this](Arguments info) { lane_->ending().countStreams(toInt(info[0])); });
  exportCall(exports, "environment", [this](Arguments info) { return text(info, runtime_->owner().environment()); });
  exportCall(exports, "print", [this](Arguments info) {
    const auto bytes = info[1].As<Napi::Buffer<char>>();
    lane_->print({toInt(info[0]), std::string(bytes.Data(), bytes.Length())});
  });
  exportCall(exports, "setCauseOfDeath", [this](Arguments info) { client_.setCauseOfDeath(toText(info[0])); });
}

}  // namespace ga
