#pragma once

// The native tasks behind parallelFor and parallelReduce with native bodies, and behind parallelSort.

#include "runner/library.h"

namespace ga {

/// Only for arenas. It takes the body's arguments, then the range's begin, end and grain (0 for none), and the
/// position at which the body takes its begin and end. `combine` is null for parallelFor.
Function& loopOver(Libraries& libraries, const std::string& name, Function& body, Function* combine);

/// It takes arrays of those types: the keys, and perhaps one to carry.
Function& sortOf(Libraries& libraries, std::vector<ga_type> types);

}  // namespace ga
