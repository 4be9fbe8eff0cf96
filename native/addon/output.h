#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace ga {

/// Writes all the bytes, with no other lane's in between. `givesUp` is asked while a pipe is full.
/// Returns 0, or the error's number.
int writeWhole(int descriptor, std::span<const std::byte> bytes, const std::function<bool()>& givesUp);

}  // namespace ga
