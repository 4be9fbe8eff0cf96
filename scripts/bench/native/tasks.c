// The same work as in ../go, as native tasks.
#include "green_arena.h"

static double collect(ga_task* self, uint64_t child) {
  ga_value result;
  if (ga_wait(self, child, &result) == GA_OK) return result.as.number;
  ga_fail(self, "a child has failed");
  return 0;
}

static void fib(ga_task* self, const ga_value* args);

static double fibOf(ga_task* self, double n) {
  if (n < 2) return n;
  const ga_value argument = ga_number(n - 1);
  const uint64_t left = ga_spawn(self, fib, &argument, 1);
  const double right = fibOf(self, n - 2);
  return right + collect(self, left);
}

static void fib(ga_task* self, const ga_value* args) { ga_return(self, ga_number(fibOf(self, args[0].as.number))); }

static void skynet(ga_task* self, const ga_value* args) {
  enum { kChildren = 10 };
  const double first = args[0].as.number;
  const double size = args[1].as.number / kChildren;
  if (size < 1) {
    ga_return(self, args[0]);
    return;
  }
  uint64_t children[kChildren];
  for (int i = 0; i < kChildren; ++i) {
    const ga_value part[] = {ga_number(first + i * size), ga_number(size)};
    children[i] = ga_spawn(self, skynet, part, 2);
  }
  double sum = 0;
  for (int i = 0; i < kChildren; ++i) sum += collect(self, children[i]);
  ga_return(self, ga_number(sum));
}

static void yieldOften(ga_task* self, const ga_value* args) {
  const int64_t count = args[0].as.bigint;
  int64_t done = 0;
  while (done < count && ga_yield(self) == GA_OK) ++done;
  ga_return(self, ga_number((double)done));
}

static void pong(ga_task* self, const ga_value* args) {
  for (ga_value n; ga_recv(self, args[0], &n) == GA_OK && ga_send(self, args[1], n) == GA_OK;) {
  }
}

static void ping(ga_task* self, const ga_value* args) {
  const ga_value channels[] = {ga_channel(self, 0), ga_channel(self, 0)};
  ga_spawn(self, pong, channels, 2);
  double sum = 0;
  ga_value n;
  for (int64_t i = 1; i <= args[0].as.bigint; ++i) {
    if (ga_send(self, channels[0], ga_number((double)i)) != GA_OK || ga_recv(self, channels[1], &n) != GA_OK) break;
    sum += n.as.number;
  }
  ga_close(self, channels[0]);
  ga_return(self, ga_number(sum));
}

static void nap(ga_task* self, const ga_value* args) {
  __atomic_fetch_add((int32_t*)args[0].as.array.data, 1, __ATOMIC_SEQ_CST);
  ga_sleep(self, 3600e3);
}

static void startSleepers(ga_task* self, const ga_value* args) {
  for (int64_t i = 0; i < args[1].as.bigint; ++i) ga_forget(self, ga_spawn(self, nap, args, 1));
}

GA_TASKS({"fib", fib, "number"}, {"skynet", skynet, "number, number"}, {"yieldOften", yieldOften, "bigint"},
         {"ping", ping, "bigint"}, {"pong", pong, "Channel, Channel"}, {"nap", nap, "Int32Array"},
         {"startSleepers", startSleepers, "Int32Array, bigint"})
