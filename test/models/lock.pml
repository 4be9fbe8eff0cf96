// A part of the other models: Mutex and Condition of native/core/lock.h.
//
// A condition has one waiter, and is the flag that says it sleeps. A wait never ends without cause: every
// waiter would only look again, and such a wake-up would hide a lost one.
//
// To keep the searches small, the models join into one step what no other thread can tell apart: a lock with the
// access after it, an unlock with the access before it, and either with whatever that mutex guards.

inline lock(mutex) { atomic { !mutex -> mutex = true } }

inline unlock(mutex) { mutex = false }

inline notify(condition) { condition = false }

inline exchange(variable, value, was) { atomic { was = variable; variable = value } }

// An assertion that spin reports by name. The name is a variable that starts true, and so adds no states.
inline check(name, holds) { name = holds; assert(name) }
