#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/function.h"
#include "include/green_arena.h"

namespace ga {

struct Library;

struct NativeFunction {
  ga_function entry;
  std::vector<ga_type> parameters;
  const Library* library = nullptr;
  /// Of a parallel loop.
  Function* body = nullptr;
  Function* combine = nullptr;
};

struct Library {
  std::vector<Function*> functions;
  std::unordered_map<ga_function, Function*> byEntry;
  std::deque<NativeFunction> natives;
};

/// Its message names the cause and the fix.
class LibraryError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// The libraries of one runtime. None is ever unloaded: a task may be running its code.
class Libraries {
 public:
  explicit Libraries(FunctionRegistry& functions) : functions_(functions) {}

  /// These throw LibraryError. Any thread.
  const Library& load(const std::string& path);
  const Library& add(const ga_library& declared, const std::string& path);
  /// One of the runtime's own. There is one for each list of parameters, body and combine.
  Function& builtIn(const std::string& name, NativeFunction native);

 private:
  using BuiltIn = std::tuple<std::vector<ga_type>, Function*, Function*>;

  FunctionRegistry& functions_;
  Mutex mutex_;
  std::unordered_map<const ga_library*, Library> libraries_ GA_GUARDED_BY(mutex_);
  std::map<BuiltIn, std::pair<NativeFunction, Function*>> builtIns_ GA_GUARDED_BY(mutex_);
};

}  // namespace ga
