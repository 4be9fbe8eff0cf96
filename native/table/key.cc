#include "table/key.h"

#include <random>

#include "core/lock.h"

namespace ga {
namespace {

uint64_t draw() {
  struct Source {
    SpinLock lock;
    std::mt19937_64 numbers GA_GUARDED_BY(lock){[] {
      std::random_device device;
      return uint64_t{device()} << 32U | device();
    }()};
  };
  static Source source;
  const Guard guard(source.lock);
  return source.numbers();
}

}  // namespace

KeyHash::KeyHash() : start_(draw()), mask_(draw()), scale_(draw() | 1U) {}

}  // namespace ga
