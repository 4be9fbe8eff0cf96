// Native tasks that act on the process's memory and threads.
#include <stdlib.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#if __GLIBC_PREREQ(2, 33)
#define HAS_MALLINFO2
#endif
#endif

#include "green_arena.h"

/// Gives malloc's free pages back, since they would count as resident. Returns the bytes that are in use,
/// or 0 where malloc is not a recent glibc's.
static void trim(ga_task* self, const ga_value* args) {
  size_t used = 0;
#ifdef HAS_MALLINFO2
  malloc_trim(0);
  const struct mallinfo2 info = mallinfo2();
  used = info.uordblks + info.hblkhd;
#endif
  ga_return(self, ga_number((double)used));
}

/// Keeps its thread until that many have arrived.
static void holdThread(ga_task* self, const ga_value* args) {
  int32_t* const arrived = args[0].as.array.data;
  __atomic_fetch_add(arrived, 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(arrived, __ATOMIC_SEQ_CST) < args[1].as.number) usleep(10000);
}

GA_TASKS({"trim", trim, ""}, {"holdThread", holdThread, "Int32Array, number"})
