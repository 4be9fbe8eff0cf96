// The calls for parallel loops, apart from `pace` in binding.cc.

#include <fcntl.h>
#include <unistd.h>

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/shelf.h"
#include "runner/loops.h"
#include "runner/values.h"

namespace ga {
namespace {

/// Node closes a thread's descriptors as it ends. This one stays open for as long as any thread may read it.
struct OpenFile final : Shared {
  explicit OpenFile(int own) : descriptor(own) {}
  ~OpenFile() override { close(descriptor); }
  const int descriptor;
};

}  // namespace

void Binding::exportLoops(Napi::Object exports) {
  exportCall(exports, "slotsOf",
             [this](Arguments info) { return number(info, client_.running(toInt(info[0])).scheduler().slots()); });
  exportCall(exports, "takeBack", [this](Arguments info) {
    auto& task = held<Task>(info[0]);
    const bool taken = task.claim() != nullptr;
    if (taken) task.end({});
    return boolean(info, taken);
  });
  exportCall(exports, "tally",
             [this](Arguments info) { return number(info, held<Shelf>(info[0]).tally(toInt(info[1]))); });
  exportCall(exports, "keepOpen", [this](Arguments info) -> Napi::Value {
    const int descriptor = fcntl(toInt(info[0]), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) return info.Env().Undefined();
    return array(info, std::array{handles_.hold(makeRef<OpenFile>(descriptor)), descriptor},
                 [&](int each) { return number(info, each); });
  });
  exportCall(exports, "countParameters", [this](Arguments info) {
    return number(info, client_.function(toInt(info[0])).native()->parameters.size());
  });
  exportCall(exports, "nativeLoop", [this](Arguments info) {
    Function* const combine = info[2].IsNumber() ? &client_.function(toInt(info[2])) : nullptr;
    return number(info,
                  loopOver(runtime_->libraries(), toText(info[0]), client_.function(toInt(info[1])), combine).id());
  });
  exportCall(exports, "nativeSort", [this](Arguments info) {
    std::vector<ga_type> types;
    types.reserve(info.Length());
    for (size_t i = 0; i < info.Length(); ++i) types.push_back(typeNamed(toText(info[i])));
    if (std::ranges::count(types, GA_UNDEFINED) > 0) return number(info, -1);
    return number(info, sortOf(runtime_->libraries(), std::move(types)).id());
  });
}

}  // namespace ga
