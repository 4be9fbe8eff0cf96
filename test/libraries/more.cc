// Native tasks in C++.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <string>

#include "green_arena.h"

namespace {

void raiseError(ga_task* /*self*/, const ga_value* args) {
  if (args[0].as.string.length == 0) throw 1;
  throw std::runtime_error(args[0].as.string.data);
}

void sleepInCatch(ga_task* self, const ga_value* args) {
  try {
    raiseError(self, args);
  } catch (...) {
    for (int i = 0; i < 3; ++i) ga_sleep(self, 0);
    throw;
  }
}

void seesException(ga_task* self, const ga_value* /*args*/) {
  ga_return(self, ga_number(std::current_exception() ? 1 : 0));
}

void waitInCatch(ga_task* self, const ga_value* /*args*/) {
  try {
    throw 1;
  } catch (...) {
    ga_value seen;
    if (ga_wait(self, ga_spawn(self, seesException, nullptr, 0), &seen) == GA_OK) ga_return(self, seen);
  }
}

std::mutex mutex;

/// Until `flags[0]` is set, counts its rounds in `flags[index]`, and those of all in `total`, which only the mutex
/// guards.
void churn(ga_task* self, const ga_value* args) {
  auto* const flags = static_cast<std::atomic<int32_t>*>(args[0].as.array.data);
  auto* const total = static_cast<volatile double*>(args[2].as.array.data);
  const int index = static_cast<int>(args[1].as.number);
  for (unsigned round = 0; flags[0] == 0; ++round, ++flags[index]) {
    const size_t size = 32 + round % 5000;
    auto* const text = static_cast<char*>(std::malloc(size));
    std::snprintf(text, size, "%u %d %.3f", round, index, round / 8.0);
    if (std::strtoul(text, nullptr, 10) != round) ga_fail(self, "its text has changed");
    std::free(text);
    const std::lock_guard<std::mutex> guard(mutex);
    *total = std::stod(std::to_string(*total)) + 1;
  }
}

/// Builds the text of a tree's leaves, each of which takes another time.
void build(ga_task* self, const ga_value* args) {
  const int64_t node = args[0].as.bigint;
  std::string text = "(" + std::to_string(node);
  if (node < 2048) {
    const ga_value children[] = {ga_bigint(2 * node), ga_bigint(2 * node + 1)};
    for (const uint64_t child : {ga_spawn(self, build, children, 1), ga_spawn(self, build, children + 1, 1)}) {
      ga_value part;
      if (ga_wait(self, child, &part) == GA_OK) text.append(" ").append(part.as.string.data);
    }
  } else if (node % 7 == 0) {
    node % 2 == 0 ? ga_yield(self) : ga_sleep(self, 0);
  }
  ga_return(self, ga_string(text.append(")").c_str()));
}

}  // namespace

GA_TASKS({"raiseError", raiseError, "string"}, {"sleepInCatch", sleepInCatch, "string"},
         {"churn", churn, "Int32Array, number, Float64Array"}, {"seesException", seesException, ""},
         {"waitInCatch", waitInCatch, ""}, {"build", build, "bigint"})
