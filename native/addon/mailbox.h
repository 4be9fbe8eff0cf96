#pragma once

// Memory that one thread's JavaScript and the addon both see. Calls on a task's path take no
// arguments and return nothing: reading a field here costs a fraction of converting a value.

#include <cstdint>

namespace ga {

/// The 32-bit fields.
/// Shared with TypeScript.
enum class Word : uint8_t {
  // Written by JavaScript.
  Size,         // Of the message in the outgoing bytes. 0 if the message is its last attachment.
  Starter,      // The running task on whose behalf the call is made, or -1.
  Group,        // Or -1.
  Scheduler,    // Or a Destination.
  Target,       // The future to wait for, the channel or the table.
  Help,         // Of a wait.
  Finished,     // A running task whose result is the outgoing message, or -1. The addon resets it.
  Outcome,      // Of that task. Pending means that it ends with the result of the future in Size.
  ListenedFor,  // The signals of EndSignal that have a listener.
  KeyType,
  KeyLength,
  Expected,  // Stored.
  // Written by either.
  Function,  // These two are of the task that is started or begun.
  Flags,
  Stored,
  // Written by the addon.
  Handle,
  Wake,
  Placement,
  HasEvents,  // The event loop has something that earlier tasks have left behind.
  Pace,
  Connects,  // The task that was started may wait for others than its descendants.
  FailureNotice,
  Choice,           // The outcome of the case that a select has chosen.
  Signals,          // Those that were caught during a wait. JavaScript resets it.
  FirstAttachment,  // Of a block from a shelf.
  Incoming,         // Bytes of records in the incoming bytes.
  Count,
};

/// The 64-bit fields.
/// Shared with TypeScript.
enum class Real : uint8_t {
  Id,
  Delay,  // Milliseconds.
  First,  // The index of the first value in a block from a shelf.
  Stored,
  Expected,  // A number, or the handle of a box.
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

/// In the place of a scheduler's handle. With no handle, a task goes to the current scheduler.
/// Shared with TypeScript.
enum class Destination : int8_t {
  Deferred = -2,  // The task is held until its handle is run.
  Arena = -3,     // The current one, or else the default one.
};

/// What a piece of a loop is to do before its next chunk.
/// Shared with TypeScript.
enum class Pace : uint8_t {
  GoOn,
  Offer,  // Whatever it has split off has been taken.
  Stop,
};

/// Shared with TypeScript.
enum class KeyType : uint8_t {
  String,
  Number,
  BigInt,  // As a string, in base 16.
};

/// What a table has for a key, or is to have.
/// Shared with TypeScript.
enum class Stored : uint8_t {
  Nothing,
  Number,    // In Real::Stored.
  Box,       // In a message.
  NoMemory,  // The call has changed nothing.
};

/// The numbers that a scan of a table gives for each entry.
/// Shared with TypeScript.
enum class Cell : uint8_t {
  KeyType,
  Key,  // The number, or the length of the string.
  Stored,
  Number,
  Count,
};

/// Where a task that has begun runs.
/// Shared with TypeScript.
enum class Placement : uint8_t {
  OwnLane,
  SharedLane,
  WaitingStack,
};

/// Only Moved detaches a buffer. After that V8 checks every access to any typed array on the thread, which slows
/// the user's loops by a fifth.
/// Shared with TypeScript.
enum class AttachmentKind : uint8_t {
  Moved,
  Shared,
  Object,
  Body,    // The bytes of a long message, which are taken only to be read.
  Copied,  // From a view. It arrives as Moved.
};

}  // namespace ga
