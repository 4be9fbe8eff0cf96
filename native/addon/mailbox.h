#pragma once

// Memory that one thread's JavaScript and the addon both see. Calls on a task's path take no
// arguments and return nothing: reading a field here costs a fraction of converting a value.

#include <cstdint>

namespace ga {

/// The 32-bit fields.
/// Shared with TypeScript.
enum class Word : uint8_t {
  // Written by JavaScript.
  Size,       // Of the message in the outgoing bytes. 0 if the message is its last attachment.
  Starter,    // The running task on whose behalf the call is made, or -1.
  Group,      // Or -1.
  Scheduler,  // Or -1.
  Target,     // The future to wait for, or the channel.
  Help,       // Of a wait.
  Finished,   // A running task whose result is the outgoing message, or -1. The addon resets it.
  Outcome,    // Of that task. Pending means that it ends with the result of the future in Size.
  // Written by either, for the task that is started or begun.
  Function,
  Flags,
  // Written by the addon.
  Handle,
  Wake,
  Placement,
  FailureNotice,
  Choice,    // The outcome of the case that a select has chosen.
  Incoming,  // Bytes of records in the incoming bytes.
  Count,
};

/// The 64-bit fields.
/// Shared with TypeScript.
enum class Real : uint8_t {
  Id,
  Delay,  // Milliseconds.
  Count,
};

/// The 32-bit fields in front of each incoming message. The next record is aligned like them.
/// Shared with TypeScript.
enum class Header : uint8_t {
  Handle,
  Outcome,
  Size,
  FirstAttachment,
  Attachments,
  Count,
};

/// Where a task that has begun runs.
/// Shared with TypeScript.
enum class Placement : uint8_t {
  OwnLane,
  SharedLane,
  WaitingStack,
};

/// Shared with TypeScript.
enum class AttachmentKind : uint8_t {
  Moved,
  Shared,
  Object,
};

}  // namespace ga
