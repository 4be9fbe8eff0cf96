#include "runner/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "runner/values.h"

namespace ga {
namespace {

std::vector<ga_type> parseParameters(const ga_declaration& task, const std::string& path) {
  std::string list = task.parameters ? task.parameters : "";
  std::replace(list.begin(), list.end(), ',', ' ');
  std::istringstream words(list);
  std::vector<ga_type> types;
  const std::string where = "The task \"" + std::string(task.name) + "\" of " + path;
  for (std::string word; words >> word;) {
    types.push_back(typeNamed(word));
    if (types.back() != GA_UNDEFINED) continue;
    throw LibraryError(std::string(where)
                           .append(" has the unknown parameter type ")
                           .append(word)
                           .append(". Use number, bigint, string, Channel or the name of a typed array"));
  }
  if (types.size() > GA_MOST_ARGUMENTS) {
    throw LibraryError(where + " has more than " + std::to_string(GA_MOST_ARGUMENTS) +
                       " parameters. Pass some in an array");
  }
  return types;
}

}  // namespace

const Library& Libraries::load(const std::string& path) {
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): its state is per thread.
  if (!handle) throw LibraryError(std::string(dlerror()) + ". Build it for this machine, with cc -shared -fPIC");
  const auto* const declared = static_cast<const ga_library*>(dlsym(handle, "green_arena_library"));
  static constexpr ga_library kEmpty{GA_VERSION, 0, nullptr};
  return add(*(declared ? declared : &kEmpty), path);
}

const Library& Libraries::add(const ga_library& declared, const std::string& path) {
  if (declared.version != GA_VERSION) {
    throw LibraryError(path + " was built for version " + std::to_string(declared.version) +
                       " of green_arena.h, and this package has version " + std::to_string(GA_VERSION) +
                       ". Build it again with this package's header");
  }
  if (declared.count == 0) throw LibraryError(path + " declares no tasks. List them with GA_TASKS of green_arena.h");
  const std::span tasks(declared.tasks, declared.count);
  std::vector<std::vector<ga_type>> parameters;
  std::set<std::string> names;
  for (const ga_declaration& task : tasks) {
    if (!task.name || !task.function || !names.insert(task.name).second) {
      throw LibraryError("Each task of " + path + " needs a function and a name of its own in GA_TASKS");
    }
    parameters.push_back(parseParameters(task, path));
  }

  const Guard guard(mutex_);
  const auto [entry, isNew] = libraries_.try_emplace(&declared);
  Library& library = entry->second;
  for (size_t i = 0; isNew && i < tasks.size(); ++i) {
    library.natives.push_back({tasks[i].function, std::move(parameters[i]), &library});
    library.functions.push_back(&functions_.addNative(tasks[i].name, library.natives.back()));
    library.byEntry.emplace(tasks[i].function, library.functions.back());
  }
  return library;
}

Function& Libraries::builtIn(const std::string& name, NativeFunction native) {
  const Guard guard(mutex_);
  auto& [kept, function] = builtIns_[{native.parameters, native.body, native.combine}];
  if (!function) function = &functions_.addNative(name, kept = std::move(native));
  return *function;
}

}  // namespace ga
