// The calls for values that do not travel in a message itself: those on shelves, and those in parcels.

#include "addon/arguments.h"
#include "addon/binding.h"
#include "core/shelf.h"

namespace ga {
namespace {

uint64_t toIndex(Napi::Value value) { return static_cast<uint64_t>(toDouble(value)); }

}  // namespace

void Binding::exportShelves(Napi::Object exports) {
  exportCall(exports, "makeShelf", [this](Arguments info) {
    newId();
    return number(info, handles_.hold(makeRef<Shelf>()));
  });
  exportCall(exports, "shelve", [this](Arguments info) {
    held<Shelf>(info[0]).put({toIndex(info[1]), toIndex(info[2]), takeOutgoing()});
  });
  exportCall(exports, "unshelve", [this](Arguments info) {
    auto& shelf = held<Shelf>(info[0]);
    const Shelf::Block block = shelf.get(toIndex(info[1]), toIndex(info[2]));
    real(Real::First) = static_cast<double>(block.first);
    return unshelve(info, block.message);
  });
  exportCall(exports, "isLastHandle",
             [this](Arguments info) { return boolean(info, held<Shared>(info[0]).isUnique()); });
  exportCall(exports, "watchShelf", [this](Arguments info) {
    return expect(info, makeRef<Future>(), Interest::Passive,
                  [&](const Ref<Future>& watcher) { held<Shelf>(info[0]).watch(watcher); });
  });
  exportCall(exports, "makeParcel", [this](Arguments info) {
    client_.noteSharedMemory();
    return number(info, handles_.hold(makeRef<ParcelTicket>(runtime_->owner().relay(), newId())));
  });
}

/// Leaves the incoming records alone, since one of them may be half read. Gives the bytes, or the number of
/// the attachment that has them.
Napi::Value Binding::unshelve(Arguments info, const Message& message) {
  word(Word::FirstAttachment) = static_cast<int32_t>(received_.size());
  received_.insert(received_.end(), message.attachments().begin(), message.attachments().end());
  const std::span<const std::byte> bytes = message.bytes();
  if (bytes.empty()) return number(info, received_.size() - 1);
  auto copy =
      info[3].IsUndefined() ? Napi::ArrayBuffer::New(info.Env(), bytes.size()) : info[3].As<Napi::ArrayBuffer>();
  std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(copy.Data()));
  return copy;
}

/// From the id of a function and a shelf with its arguments, or from undefined.
Chore Binding::takeChore(Napi::Value given) {
  if (given.IsUndefined()) return {};
  const auto pair = given.As<Napi::Array>();
  return {&client_.function(toInt(pair.Get(0U))), held<Shelf>(pair.Get(1U)).get(0, 0).message};
}

}  // namespace ga
