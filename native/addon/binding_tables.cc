// The calls for shared maps and sets. Those for one key take it as their argument, and all else from the mailbox.

#include <new>

#include "addon/arguments.h"
#include "addon/binding.h"
#include "addon/key_argument.h"
#include "table/table.h"

namespace ga {
namespace {

/// The keys of a scan that are text, joined. JavaScript slices them, and a slice keeps its whole run alive.
class Runs {
 public:
  /// Returns its length.
  size_t add(const Key& key) {
    constexpr size_t kLongestRun = 1024;
    const size_t length = key.bytes.size() / (key.kind == Key::Kind::Utf16 ? sizeof(char16_t) : 1);
    if (length == 0) return 0;
    if (runs_.empty() || runs_.back().size() + length > kLongestRun) runs_.emplace_back().reserve(kLongestRun);
    std::u16string& run = runs_.back();
    run.resize(run.size() + length);
    char16_t* const into = &run[run.size() - length];
    if (key.kind == Key::Kind::Utf16) {
      std::memcpy(into, key.bytes.data(), key.bytes.size());
    } else {
      std::ranges::transform(key.bytes, into, std::to_integer<char16_t>);
    }
    return length;
  }
  const std::vector<std::u16string>& all() const { return runs_; }

 private:
  std::vector<std::u16string> runs_;
};

using Cells = std::array<double, static_cast<size_t>(Cell::Count)>;

Cells cellsOf(const Entry& entry, Runs& runs) {
  const Key key = entry.key();
  Cells cells{};
  const auto cell = [&](Cell which) -> double& { return cells[static_cast<size_t>(which)]; };
  if (key.kind == Key::Kind::Number) {
    cell(Cell::KeyType) = static_cast<double>(KeyType::Number);
    std::memcpy(&cell(Cell::Key), key.bytes.data(), sizeof(double));
  } else {
    cell(Cell::KeyType) = static_cast<double>(key.kind == Key::Kind::BigInt ? KeyType::BigInt : KeyType::String);
    cell(Cell::Key) = static_cast<double>(runs.add(key));
  }
  cell(Cell::Stored) = static_cast<double>(entry.isBoxed() ? Stored::Box : Stored::Number);
  if (!entry.isBoxed()) cell(Cell::Number) = entry.number();
  return cells;
}

}  // namespace

template <void (Binding::*kCall)(Table&, const Key&)>
[[gnu::flatten]] napi_value Binding::callWithKey(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value given = nullptr;
  void* data = nullptr;
  napi_get_cb_info(env, info, &count, &given, nullptr, &data);
  Binding& self = *static_cast<Binding*>(data);
  self.client_.noteSharedMemory();
  try {
    const KeyArgument argument(env, given, static_cast<KeyType>(self.word(Word::KeyType)),
                               static_cast<size_t>(self.word(Word::KeyLength)));
    (self.*kCall)(self.handles_.get<Table>(self.word(Word::Target)), argument.key());
  } catch (const std::bad_alloc&) {
    self.staged_.clear();
    self.putStored(Stored::NoMemory);
  }
  return nullptr;
}

Value Binding::takeStored() {
  if (static_cast<Stored>(word(Word::Stored)) == Stored::Number) return {real(Real::Stored)};
  Value value{0, makeRef<Box>(takeOutgoing())};
  runtime_->noteWithinReach(value.box->message);
  return value;
}

void Binding::putStored(const std::optional<Value>& value) {
  putStored(!value ? Stored::Nothing : value->box ? Stored::Box : Stored::Number);
  if (!value) return;
  real(Real::Stored) = value->number;
  if (!value->box) return;
  resetIncoming();
  putIncoming(kNoHandle, {Outcome::Value, value->box->message});
}

void Binding::hasKey(Table& table, const Key& key) { putStored(table.get(key) ? Stored::Number : Stored::Nothing); }

void Binding::getKey(Table& table, const Key& key) { putStored(table.get(key)); }

void Binding::holdKey(Table& table, const Key& key) {
  const std::optional<Value> value = table.get(key);
  putStored(value);
  if (value && value->box) real(Real::Stored) = handles_.hold(value->box);
}

void Binding::setKey(Table& table, const Key& key) { table.set(key, takeStored()); }

void Binding::replaceKey(Table& table, const Key& key) {
  std::optional<Value> expected;
  const auto kind = static_cast<Stored>(word(Word::Expected));
  if (kind == Stored::Number) expected = {real(Real::Expected)};
  if (kind == Stored::Box) expected = {0, Ref<Box>(&handles_.get<Box>(static_cast<Handle>(real(Real::Expected))))};
  if (!table.replace(key, expected, takeStored())) putStored(Stored::Nothing);
}

void Binding::addToKey(Table& table, const Key& key) {
  const std::optional<double> sum = table.add(key, real(Real::Stored));
  putStored(sum ? Stored::Number : Stored::Box);
  real(Real::Stored) = sum.value_or(0);
}

void Binding::deleteKey(Table& table, const Key& key) {
  putStored(table.remove(key) ? Stored::Number : Stored::Nothing);
}

void Binding::exportTables(Napi::Object exports) {
  exportRaw(exports, "hasKey", callWithKey<&Binding::hasKey>);
  exportRaw(exports, "getKey", callWithKey<&Binding::getKey>);
  exportRaw(exports, "holdKey", callWithKey<&Binding::holdKey>);
  exportRaw(exports, "setKey", callWithKey<&Binding::setKey>);
  exportRaw(exports, "replaceKey", callWithKey<&Binding::replaceKey>);
  exportRaw(exports, "addToKey", callWithKey<&Binding::addToKey>);
  exportRaw(exports, "deleteKey", callWithKey<&Binding::deleteKey>);
  exportCall(exports, "makeTable", [this](Arguments info) {
    try {
      return number(info, handles_.hold(makeRef<Table>(static_cast<size_t>(toDouble(info[0])))));
    } catch (const std::bad_alloc&) {
      return number(info, kNoHandle);
    }
  });
  exportCall(exports, "sizeOfTable", [this](Arguments info) { return number(info, held<Table>(info[0]).size()); });
  exportCall(exports, "clearTable", [this](Arguments info) { held<Table>(info[0]).clear(); });
  exportCall(exports, "scanTable", [this](Arguments info) -> Napi::Value {
    constexpr size_t kEnough = 128;
    std::vector<Cells> cells;
    Runs runs;
    auto next = static_cast<uint64_t>(toDouble(info[1]));
    try {
      while (next < Table::kEnd && cells.size() < kEnough) {
        next = held<Table>(info[0]).scan(next, [&](const Entry& entry) { cells.push_back(cellsOf(entry, runs)); });
      }
    } catch (const std::bad_alloc&) {
      return info.Env().Undefined();
    }
    auto numbers = Napi::Float64Array::New(info.Env(), cells.size() * static_cast<size_t>(Cell::Count));
    if (!cells.empty()) std::memcpy(numbers.Data(), cells.data(), numbers.ByteLength());
    auto batch = Napi::Object::New(info.Env());
    batch["cells"] = numbers;
    // As a String, a run would be set by way of UTF-8, which has no lone surrogates.
    batch["runs"] = array(info, runs.all(),
                          [&](const std::u16string& run) -> Napi::Value { return Napi::String::New(info.Env(), run); });
    batch["next"] = next < Table::kEnd ? static_cast<double>(next) : -1;
    return batch;
  });
}

}  // namespace ga
