// Registers itself as addons did before there were worker threads: once, when the library is opened.
#include <node.h>

namespace {

void initialize(v8::Local<v8::Object> /*exports*/, v8::Local<v8::Value> /*module*/, void* /*data*/) {}

}  // namespace

NODE_MODULE(old_addon, initialize)
