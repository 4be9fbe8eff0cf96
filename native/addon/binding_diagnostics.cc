// The calls for statistics, snapshots and traces.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "addon/signal_dump.h"
#include "diagnostics/snapshot.h"

namespace ga {
namespace {

Napi::Value fromTimes(const Napi::CallbackInfo& info, const Stats::Times& times) {
  const auto milliseconds = [&](Duration time) { return number(info, time / 1.0ms); };
  auto result = Napi::Object::New(info.Env());
  result["p50"] = milliseconds(times.p50);
  result["p99"] = milliseconds(times.p99);
  result["max"] = milliseconds(times.max);
  return result;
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
  result["utilization"] = stats.utilization;
  result["queueTime"] = fromTimes(info, stats.queueTime);
  result["runTime"] = fromTimes(info, stats.runTime);
  return result;
}

Napi::Value fromSnapshot(const Napi::CallbackInfo& info, const Snapshot& snapshot) {
  // All of them could be more than a string holds.
  constexpr size_t kTasksAtOnce = 10'000;
  auto tasks = Napi::Array::New(info.Env());
  for (size_t first = 0; first < snapshot.tasks.size(); first += kTasksAtOnce) {
    tasks.Set(tasks.Length(), tasksToJson(snapshot, first, kTasksAtOnce));
  }
  auto result = Napi::Object::New(info.Env());
  result["tasks"] = tasks;
  result["cycles"] = cyclesToJson(snapshot);
  result["text"] = toText(snapshot);
  result["dot"] = toDot(snapshot);
  return result;
}

}  // namespace

void Binding::exportDiagnostics(Napi::Object exports) {
  exportCall(exports, "stats", [this](Arguments info) {
    return fromStats(info, runtime_->stats(info[0].IsNumber() ? &held<Scheduler>(info[0]) : nullptr));
  });
  exportCall(exports, "snapshot", [this](Arguments info) { return fromSnapshot(info, Snapshot::take(*runtime_)); });
  exportCall(exports, "dumpOnSignal", [this](Arguments info) {
    const Ref<SignalDump> dump = makeRef<SignalDump>(*runtime_, toInt(info[0]));
    return number(info, dump->isWatching() ? handles_.hold(dump) : kNoHandle);
  });
  exportCall(exports, "startTrace", [this](Arguments info) {
    constexpr int kTracing = -1;
    Registry& registry = runtime_->pool().registry();
    int error = kTracing;
    const Ref<TraceFile> file = registry.isTracing() ? nullptr : TraceFile::create(toText(info[0]), error);
    return number(info, file && registry.startTrace(file) ? 0 : error);
  });
  exportCall(exports, "stopTrace",
             [this](Arguments info) { return number(info, runtime_->pool().registry().stopTrace()); });
}

}  // namespace ga
