// Preloaded by `npm run test:sanitized`. oneTBB opens tbbbind with RTLD_DEEPBIND, for which AddressSanitizer
// ends the process.
#include <dlfcn.h>

void* dlopen(const char* path, int flags) {
  void* (*const next)(const char*, int) = (void* (*)(const char*, int))dlsym(RTLD_NEXT, "dlopen");
  return next(path, flags & ~RTLD_DEEPBIND);
}
