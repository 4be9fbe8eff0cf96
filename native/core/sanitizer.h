#pragma once

#if defined(__has_feature)
#define GA_HAS_FEATURE(feature) __has_feature(feature)
#else
#define GA_HAS_FEATURE(feature) 0
#endif

// The build defines this one, since it also holds for the files that are left uninstrumented.
#if defined(GA_THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#endif

#if defined(__SANITIZE_ADDRESS__) || GA_HAS_FEATURE(address_sanitizer)
#define GA_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace ga {

#if defined(GA_THREAD_SANITIZER) || defined(GA_ADDRESS_SANITIZER)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// Tell ThreadSanitizer of an ordering that a library built without it provides.
#if defined(GA_THREAD_SANITIZER)
inline void happensBefore(void* key) { __tsan_release(key); }
inline void happensAfter(void* key) { __tsan_acquire(key); }
#else
inline void happensBefore(void* /*key*/) {}
inline void happensAfter(void* /*key*/) {}
#endif

}  // namespace ga
