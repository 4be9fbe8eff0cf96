// The calls for parallel loops, apart from `pace` in binding.cc.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/shelf.h"
#include "runner/loops.h"
#include "runner/values.h"

namespace ga {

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
  exportCall(exports, "countParameters", [this](Arguments info) {
    return number(info, client_.function(toInt(info[0])).native()->parameters.size());
  });
  exportCall(exports, "nativeLoop", [this](Arguments info) {
    Function* const combine = info[2].IsNumber() ? &client_.function(toInt(info[2])) : nullptr;
    return number(info,
                  loopOver(runtime_->libraries(), toText(info[0]), client_.function(toInt(info[1])), combine).id());
  });
  exportCall(exports, "nativeSort", [this](Arguments info) {
    const ga_type type = typeNamed(toText(info[0]));
    return number(info, type == GA_UNDEFINED ? -1 : sortOf(runtime_->libraries(), type).id());
  });
}

}  // namespace ga
