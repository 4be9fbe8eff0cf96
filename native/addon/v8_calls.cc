#include "addon/v8_calls.h"

#include <dlfcn.h>

#if defined(_LIBCPP_VERSION)
#define GA_STORE_POINTER "NSt3__110shared_ptrINS_12BackingStoreEEE"
#else
#define GA_STORE_POINTER "St10shared_ptrINS_12BackingStoreEE"
#endif

namespace ga {
namespace {

V8Calls findAll() {
  V8Calls calls{};
  const auto find = [&]<class Signature>(Signature*& call, const char* symbol) {
    call = reinterpret_cast<Signature*>(dlsym(RTLD_DEFAULT, symbol));
    if (!call) calls.missing = symbol;
  };
  find(calls.currentIsolate, "_ZN2v87Isolate10GetCurrentEv");
  find(calls.requestInterrupt, "_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");
  find(calls.notifyOfPressure, "_ZN2v87Isolate26MemoryPressureNotificationENS_19MemoryPressureLevelE");
  find(calls.storeOfBuffer, "_ZN2v811ArrayBuffer15GetBackingStoreEv");
  find(calls.storeOfShared, "_ZN2v817SharedArrayBuffer15GetBackingStoreEv");
  find(calls.newStore, "_ZN2v811ArrayBuffer15NewBackingStoreEPvmPFvS1_mS1_ES1_");
  find(calls.destroyStore, "_ZN2v812BackingStoreD1Ev");
  find(calls.dataOfStore, "_ZNK2v812BackingStore4DataEv");
  find(calls.lengthOfStore, "_ZNK2v812BackingStore10ByteLengthEv");
  find(calls.newBuffer, "_ZN2v811ArrayBuffer3NewEPNS_7IsolateE" GA_STORE_POINTER);
  find(calls.newShared, "_ZN2v817SharedArrayBuffer3NewEPNS_7IsolateE" GA_STORE_POINTER);
  find(calls.currentContext, "_ZN2v87Isolate17GetCurrentContextEv");
  find(calls.environmentOf, "_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE");
  find(calls.openScope, "_ZN4node13CallbackScopeC1EPN2v87IsolateENS1_5LocalINS1_6ObjectEEENS_13async_contextE");
  find(calls.closeScope, "_ZN4node13CallbackScopeD1Ev");
  return calls;
}

}  // namespace

void V8Calls::DeleteStore::operator()(v8::BackingStore* store) const {
  v8Calls().destroyStore(store);
  ::operator delete(store);
}

const V8Calls& v8Calls() {
  static const V8Calls calls = findAll();
  return calls;
}

}  // namespace ga
