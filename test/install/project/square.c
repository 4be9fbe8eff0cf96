#include "green_arena.h"

static void square(ga_task* self, const ga_value* args) {
  ga_return(self, ga_number(args[0].as.number * args[0].as.number));
}

GA_TASKS({"square", square, "number"})
