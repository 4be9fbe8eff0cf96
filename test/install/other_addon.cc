// Stands for any other addon that uses oneTBB.
#include <node_api.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <atomic>

namespace {

constexpr auto kParallelism = tbb::global_control::max_allowed_parallelism;

int activeLimit(int /*unused*/) { return static_cast<int>(tbb::global_control::active_value(kParallelism)); }

int limitTo(int limit) {
  [[maybe_unused]] static const auto* const control = new tbb::global_control(kParallelism, limit);
  return limit;
}

int sumTo(int last) {
  std::atomic<int> sum{0};
  tbb::parallel_for(1, last + 1, [&](int term) { sum += term; });
  return sum;
}

template <int (*Function)(int)>
napi_value call(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value value = nullptr;
  int argument = 0;
  napi_get_cb_info(env, info, &count, &value, nullptr, nullptr);
  napi_get_value_int32(env, value, &argument);
  napi_create_int32(env, Function(argument), &value);
  return value;
}

}  // namespace

NAPI_MODULE_INIT() {
  const std::array functions{
      napi_property_descriptor{.utf8name = "activeLimit", .method = call<activeLimit>},
      napi_property_descriptor{.utf8name = "limitTo", .method = call<limitTo>},
      napi_property_descriptor{.utf8name = "sumTo", .method = call<sumTo>},
  };
  napi_define_properties(env, exports, functions.size(), functions.data());
  return exports;
}
