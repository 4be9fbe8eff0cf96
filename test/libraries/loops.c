#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "green_arena.h"

static void visit(ga_task* self, const ga_value* args) {
  int32_t* const visits = args[2].as.array.data;
  for (size_t i = (size_t)args[0].as.number; i < (size_t)args[1].as.number; ++i) {
    __atomic_fetch_add(&visits[i], 1, __ATOMIC_SEQ_CST);
  }
}

/* The same after a sleep, in a child that it does not wait for. */
static void visitLater(ga_task* self, const ga_value* args) {
  if (ga_sleep(self, 0) == GA_OK) ga_forget(self, ga_spawn(self, visit, args, 3));
}

static void spell(ga_task* self, const ga_value* args) {
  const int begin = (int)args[0].as.number;
  const int end = (int)args[1].as.number;
  const size_t room = 12 * (size_t)(end - begin) + 1;
  char* const text = calloc(room, 1);
  size_t used = 0;
  for (int i = begin; i < end; ++i) used += (size_t)snprintf(text + used, room - used, "%d,", i);
  ga_return(self, ga_string(text));
  free(text);
}

static void concat(ga_task* self, const ga_value* args) {
  const size_t room = args[0].as.string.length + args[1].as.string.length + 1;
  char* const text = malloc(room);
  snprintf(text, room, "%s%s", args[0].as.string.data, args[1].as.string.data);
  ga_return(self, ga_string(text));
  free(text);
}

/* `state` has how many calls are running, how many have begun, and the most that have been running. */
static void failAt(ga_task* self, const ga_value* args) {
  int32_t* const state = args[2].as.array.data;
  const int32_t now = __atomic_add_fetch(&state[0], 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_add(&state[1], 1, __ATOMIC_SEQ_CST);
  if (now > __atomic_load_n(&state[2], __ATOMIC_SEQ_CST)) __atomic_store_n(&state[2], now, __ATOMIC_SEQ_CST);
  for (volatile int i = 0; i < 100000; i = i + 1) {
  }
  __atomic_fetch_sub(&state[0], 1, __ATOMIC_SEQ_CST);
  if (args[0].as.number <= args[3].as.number && args[3].as.number < args[1].as.number) ga_fail(self, "bad index");
}

static void meet(ga_task* self, const ga_value* args) {
  int32_t* const arrived = args[2].as.array.data;
  __atomic_fetch_add(arrived, (int32_t)(args[1].as.number - args[0].as.number), __ATOMIC_SEQ_CST);
  while (__atomic_load_n(arrived, __ATOMIC_SEQ_CST) < args[3].as.number) {
  }
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void spin(ga_task* self, const ga_value* args) {
  for (const double end = milliseconds() + args[0].as.number; milliseconds() < end;) {
  }
}

static void twice(ga_task* self, const ga_value* args) { ga_return(self, ga_number(2 * args[0].as.number)); }

GA_TASKS({"visit", visit, "number, number, Int32Array"}, {"visitLater", visitLater, "number, number, Int32Array"},
         {"spell", spell, "number, number"}, {"concat", concat, "string, string"},
         {"failAt", failAt, "number, number, Int32Array, number"}, {"meet", meet, "number, number, Int32Array, number"},
         {"double", twice, "number"}, {"spin", spin, "number"})
