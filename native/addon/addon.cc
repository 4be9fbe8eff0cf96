#include <napi.h>

#include <map>
#include <memory>

#include "addon/binding.h"
#include "addon/v8_calls.h"
#include "core/format.h"
#include "core/thread_limit.h"
#include "green/green_engine.h"
#include "tbb/tbb_engine.h"

namespace ga {
namespace {

/// Lets a lane find its owner's runtime by a number, which is all that a new Worker can be given.
class Directory {
 public:
  /// Never destroyed: threads may outlive static destructors.
  static Directory& instance() {
    static auto* const directory = new Directory;
    return *directory;
  }

  uint32_t add(const std::shared_ptr<Runtime>& runtime) {
    const Guard guard(mutex_);
    std::erase_if(runtimes_, [](const auto& entry) { return entry.second.expired(); });
    runtimes_.emplace(++lastKey_, runtime);
    return lastKey_;
  }

  std::shared_ptr<Runtime> find(uint32_t key) {
    const Guard guard(mutex_);
    return runtimes_.at(key).lock();
  }

 private:
  Mutex mutex_;
  uint32_t lastKey_ GA_GUARDED_BY(mutex_) = 0;
  std::map<uint32_t, std::weak_ptr<Runtime>> runtimes_ GA_GUARDED_BY(mutex_);
};

Napi::Value connectOwner(const Napi::CallbackInfo& info) {
  const std::shared_ptr<Runtime> runtime(new Runtime({makeGreenEngine, makeTbbEngine, makeTbbGroup}), Runtime::dispose);
  Napi::Object exports =
      Binding::create(info.Env(), runtime, nullptr, info[0].As<Napi::Object>(), info[1].As<Napi::Object>());
  exports["key"] = Directory::instance().add(runtime);
  return exports;
}

Napi::Value connectLane(const Napi::CallbackInfo& info) {
  const auto runtime = Directory::instance().find(info[2].As<Napi::Number>().Uint32Value());
  Seat& seat = runtime->pool().seats().at(info[3].As<Napi::Number>().Uint32Value());
  return Binding::create(info.Env(), runtime, &seat, info[0].As<Napi::Object>(), info[1].As<Napi::Object>());
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  if (const char* missing = v8Calls().missing) {
    throw Napi::Error::New(env, std::string("green-arena needs the V8 function ") + missing +
                                    ", which this runtime does not export. Use Node.js 20 or later.");
  }
  exports["connectOwner"] = Napi::Function::New(env, connectOwner);
  exports["connectLane"] = Napi::Function::New(env, connectLane);
  exports["mostSlots"] = kMostSlots;
  exports["noThread"] = kNoThread;
  exports["mostMessageBytes"] = static_cast<double>(kMostMessageBytes);
  exports["mostLanes"] = kMostLanes;
  exports["taskStackSize"] = static_cast<double>(Lane::kStackForTask);
  exports["laneStackSize"] = static_cast<double>(Lane::kStackSize);
  return exports;
}

}  // namespace

NODE_API_MODULE(green_arena, initialize)

}  // namespace ga
