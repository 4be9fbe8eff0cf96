// The calls for groups and their deferred members.

#include "addon/arguments.h"
#include "addon/binding.h"

namespace ga {

void Binding::exportGroups(Napi::Object exports) {
  exportCall(exports, "makeGroup",
             [this](Arguments info) { return number(info, handles_.hold(runtime_->makeGroup(starter()))); });
  exportCall(exports, "cancelGroup", [this](Arguments info) { held<Group>(info[0]).cancelTree(); });
  exportCall(exports, "join", [this](Arguments info) {
    auto& group = held<Group>(info[0]);
    const Ref<Request> joiner = group.makeJoiner(starter());
    return request(info, joiner, [&] { group.join(joiner, starter()); });
  });
  exportCall(exports, "defer",
             [this](Arguments) { putStarted(client_.defer(*placement().group, starter(), takeCall()), starter()); });
  exportCall(exports, "schedule",
             [this](Arguments info) { return boolean(info, client_.schedule(toInt(info[0]), placement())); });
}

}  // namespace ga
