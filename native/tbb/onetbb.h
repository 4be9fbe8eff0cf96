#pragma once

// oneTBB 2021 has core types and threads per core only as a preview. Every file has to agree on that.
#define TBB_PREVIEW_TASK_ARENA_CONSTRAINTS_EXTENSION 1

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <oneapi/tbb/version.h>

namespace ga {

/// A key for ThreadSanitizer: oneTBB passes the stack on which a loop's leaf has run to other threads.
inline char stackHandOver;

}  // namespace ga
