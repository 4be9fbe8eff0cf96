#include "lane/blame.h"

namespace ga {

void Blame::onOverrunEnd(Duration computed, Duration blocked) {
  // A busy machine keeps a lane off its CPU for a quantum now and then, and the collector stops a crowded one as long.
  constexpr int kQuantaBeyondDoubt = 10;
  constexpr size_t kCrowd = 256;
  const Duration beyondDoubt = kQuantaBeyondDoubt * overruns_.quantum();
  const int tasks = std::max(std::exchange(ends_, 0), 1);
  Function* const firstToEnd = std::exchange(firstToEnd_, nullptr);
  const bool isCrowded = running_.size() > kCrowd;
  if (computed / tasks < (isCrowded ? beyondDoubt : overruns_.quantum() / 2) && blocked / tasks < beyondDoubt) return;

  Function* const only = seat_.function.load();
  if (Function* culprit = only ? only : firstToEnd; culprit && culprit->isAsync()) culprit->recordComputing(true);
  if (only || isCrowded) return;
  // Their next calls run apart, which shows the truth.
  running_.forEach([](Handle, const Running& running) {
    if (running.task && running.task->function().isAsync()) running.task->function().recordComputing(false);
  });
}

}  // namespace ga
