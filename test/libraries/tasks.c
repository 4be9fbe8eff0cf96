// Native tasks in plain C.
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "green_arena.h"

static int32_t* intsOf(ga_value array) { return array.as.array.data; }
static int32_t raise1(ga_value array, int index) {
  return __atomic_add_fetch(intsOf(array) + index, 1, __ATOMIC_SEQ_CST);
}
static int32_t peek(ga_value array, int index) { return __atomic_load_n(intsOf(array) + index, __ATOMIC_SEQ_CST); }

static void add(ga_task* self, const ga_value* args) {
  ga_return(self, ga_number(args[0].as.number + args[1].as.number));
}
static void echo(ga_task* self, const ga_value* args) { ga_return(self, args[0]); }
static void echoBigint(ga_task* self, const ga_value* args) { echo(self, args); }
static void echoString(ga_task* self, const ga_value* args) { echo(self, args); }
static void echoChannel(ga_task* self, const ga_value* args) { echo(self, args); }
static void byteLength(ga_task* self, const ga_value* args) {
  ga_return(self, ga_number((double)args[0].as.string.length));
}
static void id(ga_task* self, const ga_value* args) { ga_return(self, ga_number((double)ga_id(self))); }
static void fail(ga_task* self, const ga_value* args) { ga_fail(self, args[0].as.string.data); }
static void count(ga_task* self, const ga_value* args) { raise1(args[0], 0); }

/// Adds the second to the first, and returns all but the first element of that.
static void addInto(ga_task* self, const ga_value* args) {
  ga_value sums = args[0];
  for (size_t i = 0; i < sums.as.array.length; ++i)
    ((double*)sums.as.array.data)[i] += ((double*)args[1].as.array.data)[i];
  sums.as.array.data = (double*)sums.as.array.data + 1;
  --sums.as.array.length;
  ga_return(self, sums);
}

static void outOfBounds(ga_task* self, const ga_value* args) {
  ga_value longer = args[0];
  ++longer.as.array.length;
  ga_return(self, longer);
}

static double collect(ga_task* self, uint64_t child) {
  ga_value result;
  return ga_wait(self, child, &result) == GA_OK ? result.as.number : -1e9;
}

static void fib(ga_task* self, const ga_value* args) {
  const ga_value smaller[] = {ga_number(args[0].as.number - 1), ga_number(args[0].as.number - 2)};
  if (args[0].as.number < 2) return echo(self, args);
  const uint64_t children[] = {ga_spawn(self, fib, smaller, 1), ga_spawn(self, fib, smaller + 1, 1)};
  ga_return(self, ga_number(collect(self, children[0]) + collect(self, children[1])));
}

static void descend(ga_task* self, const ga_value* args) {
  const ga_value less = ga_number(args[0].as.number - 1);
  ga_return(self, ga_number(less.as.number < 0 ? 0 : 1 + collect(self, ga_spawn(self, descend, &less, 1))));
}

/// Starts that many children, and collects them in the order they were started.
static void sumOfChildren(ga_task* self, const ga_value* args) {
  const size_t size = (size_t)args[0].as.number;
  uint64_t* children = malloc(size * sizeof *children);
  for (size_t i = 0; i < size; ++i)
    children[i] = ga_spawn(self, add, (ga_value[]){ga_number((double)i), ga_number(1)}, 2);
  double sum = 0;
  for (size_t i = 0; i < size; ++i) sum += collect(self, children[i]);
  free(children);
  ga_return(self, ga_number(sum));
}

/// Writes the statuses of waits for no task, itself, a child, the same again, and a forgotten child.
static void waitBadly(ga_task* self, const ga_value* args) {
  const uint64_t child = ga_spawn(self, id, NULL, 0);
  const uint64_t forgotten = ga_spawn(self, id, NULL, 0);
  ga_forget(self, forgotten);
  const uint64_t ids[] = {0, ga_id(self), child, child, forgotten};
  for (int i = 0; i < 5; ++i) intsOf(args[0])[i] = ga_wait(self, ids[i], NULL);
}

static void catchFailure(ga_task* self, const ga_value* args) {
  ga_value message;
  if (ga_wait(self, ga_spawn(self, fail, args, 1), &message) == GA_FAILED) ga_return(self, message);
}

static void receiveBesideFailure(ga_task* self, const ga_value* args) {
  ga_value value;
  ga_spawn(self, fail, args, 1);
  if (ga_recv(self, ga_channel(self, 0), &value) != GA_FAILED) ga_fail(self, "the receive has not failed");
}

static void undeclared(ga_task* self, const ga_value* args) {}
static void spawnUndeclared(ga_task* self, const ga_value* args) { ga_spawn(self, undeclared, NULL, 0); }
static void spawnBadly(ga_task* self, const ga_value* args) {
  ga_return(self, ga_number(collect(self, ga_spawn(self, add, NULL, 0))));
}

/// `flags` counts those that have begun, and those that have woken. Returns the status.
static void nap(ga_task* self, const ga_value* args) {
  raise1(args[0], 0);
  ga_return(self, ga_number(ga_sleep(self, args[1].as.number)));
  raise1(args[0], 1);
}

static void startNaps(ga_task* self, const ga_value* args) {
  for (int i = 0; i < args[2].as.number; ++i) ga_forget(self, ga_spawn(self, nap, args, 2));
}

static void yieldOften(ga_task* self, const ga_value* args) {
  for (int i = 0; i < 20; ++i) ga_yield(self);
}

static void yieldUntil(ga_task* self, const ga_value* args) {
  for (raise1(args[0], 0); peek(args[0], 0) < args[1].as.number;) ga_yield(self);
}

/// `log[0]` is its length.
static void napAndNote(ga_task* self, const ga_value* args) {
  ga_sleep(self, args[1].as.number);
  intsOf(args[0])[raise1(args[0], 0)] = (int32_t)args[2].as.number;
}

static void produce(ga_task* self, const ga_value* args) {
  for (int i = 0; i < args[1].as.number && ga_send(self, args[0], ga_number(i)) == GA_OK; ++i) {
  }
  ga_close(self, args[0]);
}

static void relay(ga_task* self, const ga_value* args) {
  for (ga_value value; ga_recv(self, args[0], &value) == GA_OK && ga_send(self, args[1], value) == GA_OK;)
    ga_release(self, value);
  ga_close(self, args[1]);
}

/// Sums what a child sends through that many relays.
static void pipeline(ga_task* self, const ga_value* args) {
  ga_value ends[] = {ga_channel(self, 0), args[0]};
  ga_spawn(self, produce, ends, 2);
  for (int i = 0; i < args[1].as.number; ++i, ends[0] = ends[1]) {
    ends[1] = ga_channel(self, (size_t)i % 3);
    ga_spawn(self, relay, ends, 2);
  }
  double sum = 0;
  for (ga_value value; ga_recv(self, ends[0], &value) == GA_OK;) sum += value.as.number;
  ga_return(self, ga_number(sum));
}

/// Makes no call to the runtime until `flags[0]` is set.
static void loop(ga_task* self, const ga_value* args) {
  while (!peek(args[0], 0)) raise1(args[0], (int)args[1].as.number);
}

static void untilCancelled(ga_task* self, const ga_value* args) {
  for (raise1(args[0], 0); !ga_cancelled(self);) {
  }
}

static void receiveThenLoop(ga_task* self, const ga_value* args) {
  ga_value value;
  raise1(args[1], 2);
  if (ga_recv(self, args[0], &value) == GA_OK) loop(self, (ga_value[]){args[1], ga_number(1)});
}

/// Like a server's accept loop, until it is cancelled.
static void keepStartingNaps(ga_task* self, const ga_value* args) {
  while (ga_yield(self) == GA_OK) ga_forget(self, ga_spawn(self, nap, args, 2));
}

/// Computes and sleeps in system calls by turns. Returns how many of those were interrupted.
static void sleepInSystem(ga_task* self, const ga_value* args) {
  int interrupted = 0;
  for (int round = 0; !peek(args[0], 0); ++round, raise1(args[0], (int)args[1].as.number)) {
    for (volatile int i = 0; i < 200000 * (round % 8); ++i) {
    }
    interrupted += (round % 2 ? usleep(50) : poll(NULL, 0, 2)) < 0 && errno == EINTR;
  }
  ga_return(self, ga_number(interrupted));
}

static int recurse(int kibibytes) {
  volatile char frame[1000];
  frame[0] = 1;
  return kibibytes == 0 ? 0 : recurse(kibibytes - 1) + frame[0];
}

static void useStack(ga_task* self, const ga_value* args) {
  ga_return(self, ga_number(recurse((int)args[0].as.number)));
}

/// Has a task use its stack beneath that many waiters.
static void useStackBelow(ga_task* self, const ga_value* args) {
  const ga_value less[] = {args[0], ga_number(args[1].as.number - 1)};
  const uint64_t child =
      less[1].as.number < 0 ? ga_spawn(self, useStack, args, 1) : ga_spawn(self, useStackBelow, less, 2);
  ga_return(self, ga_number(collect(self, child)));
}

GA_TASKS({"add", add, "number, number"}, {"echo", echo, "number"}, {"echoBigint", echoBigint, "bigint"},
         {"echoString", echoString, "string"}, {"echoChannel", echoChannel, "Channel"},
         {"byteLength", byteLength, "string"}, {"id", id, ""}, {"fail", fail, "string"}, {"count", count, "Int32Array"},
         {"addInto", addInto, "Float64Array, Float64Array"}, {"outOfBounds", outOfBounds, "Int32Array"},
         {"fib", fib, "number"}, {"descend", descend, "number"}, {"sumOfChildren", sumOfChildren, "number"},
         {"waitBadly", waitBadly, "Int32Array"}, {"catchFailure", catchFailure, "string"},
         {"receiveBesideFailure", receiveBesideFailure, "string"}, {"spawnUndeclared", spawnUndeclared, ""},
         {"spawnBadly", spawnBadly, ""}, {"nap", nap, "Int32Array, number"},
         {"startNaps", startNaps, "Int32Array, number, number"}, {"yieldUntil", yieldUntil, "Int32Array, number"},
         {"napAndNote", napAndNote, "Int32Array, number, number"}, {"produce", produce, "Channel, number"},
         {"relay", relay, "Channel, Channel"}, {"pipeline", pipeline, "number, number"},
         {"loop", loop, "Int32Array, number"}, {"untilCancelled", untilCancelled, "Int32Array"},
         {"sleepInSystem", sleepInSystem, "Int32Array, number"},
         {"receiveThenLoop", receiveThenLoop, "Channel, Int32Array"},
         {"keepStartingNaps", keepStartingNaps, "Int32Array, number"}, {"yieldOften", yieldOften, ""},
         {"useStack", useStack, "number"}, {"useStackBelow", useStackBelow, "number, number"})
