// The same picture as mandelbrot.mts makes, from a native task.
#include "green_arena.h"

enum { kMostSteps = 1000, kRowsInATask = 4 };

static uint8_t shade(double re, double im) {
  double x = 0;
  double y = 0;
  int steps = 0;
  for (; steps < kMostSteps && x * x + y * y <= 4; ++steps) {
    const double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return steps == kMostSteps ? 0 : (uint8_t)(255 - 4080 / (steps + 16));
}

// Halves its rows until few are left. It need not wait: a task ends only after its children.
static void render(ga_task* self, const ga_value* args) {
  uint8_t* const pixels = args[0].as.array.data;
  const int width = (int)args[1].as.number;
  const int first = (int)args[2].as.number;
  int end = (int)args[3].as.number;
  while (end - first > kRowsInATask) {
    const int middle = (first + end) / 2;
    const ga_value half[] = {args[0], args[1], ga_number(middle), ga_number(end)};
    ga_spawn(self, render, half, 4);
    end = middle;
  }
  for (int row = first; row < end; ++row) {
    for (int column = 0; column < width; ++column) {
      pixels[(size_t)row * width + column] = shade(3.0 * column / width - 2.2, 3.0 * row / width - 1.125);
    }
  }
}

GA_TASKS({"render", render, "Uint8Array, number, number, number"})
