// Functions that compilers after GCC 8 call, in terms of what its libstdc++ exports. Only releases for Linux
// carry this, as a library of its own; scripts/old-linux.mjs builds it.

#include <pthread.h>

#include <condition_variable>
#include <exception>
#include <mutex>
#include <new>
#include <string>

// NOLINTBEGIN(misc-use-internal-linkage): the labels give these their exported names.
namespace ga {

// An exception_ptr is one pointer, to an exception with a count of references.
void copyExceptionPtr(void** to, void* const* from) __asm__("_ZNSt15__exception_ptr13exception_ptrC1ERKS0_");
void destroyExceptionPtr(void** pointer) __asm__("_ZNSt15__exception_ptr13exception_ptrD1Ev");

void addReference(void* const* pointer) __asm__("_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv");
void addReference(void* const* pointer) {
  void* copy = nullptr;
  copyExceptionPtr(&copy, pointer);
}

void dropReference(void** pointer) __asm__("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");
void dropReference(void** pointer) { destroyExceptionPtr(pointer); }

using Lock = std::unique_lock<std::mutex>;
void wait(std::condition_variable& condition,
          Lock& lock) __asm__("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");
void wait(std::condition_variable& condition, Lock& lock) {
  pthread_cond_wait(condition.native_handle(), lock.mutex()->native_handle());
}

[[noreturn]] void throwBadLength() __asm__("_ZSt28__throw_bad_array_new_lengthv");
void throwBadLength() { throw std::bad_array_new_length(); }

[[noreturn]] void callTerminate(void* exception) __asm__("__cxa_call_terminate");
void callTerminate(void* /*exception*/) { std::terminate(); }

}  // namespace ga
// NOLINTEND(misc-use-internal-linkage)

// The header has this one's code, but leaves it to the library to compile it.
#if _GLIBCXX_RELEASE >= 13
template void std::string::_M_replace_cold(char*, size_t, const char*, size_t, size_t);
#endif
