#pragma once

#include <cstdint>

#include "core/message.h"

namespace ga {

/// How a future ended, and with that what its message holds.
/// Shared with TypeScript.
enum class Outcome : uint8_t {
  Pending,
  Value,            // An encoded value.
  Nothing,          // No message: `undefined`.
  Text,             // A string in UTF-8.
  Selected,         // The result of one case, after an attachment that says which.
  Cancelled,        // No message, or the encoded error that the task threw while it stopped.
  Thrown,           // An encoded error.
  LaneLost,         // The cause as text.
  Failed,           // The message of a native task.
  WrongType,        // What a native task was given, or gave, as text.
  Limit,            // The limit as text.
  Deadlock,         // The reason as text.
  Timeout,          // The task and its timeout as text.
  Closed,           // No message: the channel is closed.
  ClosedElsewhere,  // No message: a child has failed because some channel was closed.
};

inline bool isFulfilled(Outcome outcome) { return outcome != Outcome::Pending && outcome < Outcome::Cancelled; }

/// A failure has to be observed by someone; a cancellation does not.
inline bool isFailure(Outcome outcome) { return outcome > Outcome::Cancelled; }

struct Result {
  Outcome outcome = Outcome::Nothing;
  Message message{};
};

}  // namespace ga
