#include "runner/values.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

struct TypeInfo {
  std::string_view name;
  size_t elementSize = 0;
};

/// In the order of ga_type.
constexpr std::array<TypeInfo, GA_BIGUINT64_ARRAY + 1> kTypes{{{"undefined"},
                                                               {"number"},
                                                               {"bigint"},
                                                               {"string"},
                                                               {"Channel"},
                                                               {"Int8Array", 1},
                                                               {"Uint8Array", 1},
                                                               {"Uint8ClampedArray", 1},
                                                               {"Int16Array", 2},
                                                               {"Uint16Array", 2},
                                                               {"Int32Array", 4},
                                                               {"Uint32Array", 4},
                                                               {"Float32Array", 4},
                                                               {"Float64Array", 8},
                                                               {"BigInt64Array", 8},
                                                               {"BigUint64Array", 8}}};

}  // namespace

ga_type typeNamed(std::string_view name) {
  if (name == "Buffer") return GA_UINT8_ARRAY;
  const auto* const found =
      std::find_if(kTypes.begin(), kTypes.end(), [&](const TypeInfo& type) { return type.name == name; });
  return found == kTypes.end() ? GA_UNDEFINED : static_cast<ga_type>(found - kTypes.begin());
}

std::string_view nameOf(ga_type type) { return kTypes.at(type).name; }

size_t elementSizeOf(ga_type type) { return kTypes.at(type).elementSize; }

void Kept::keep(Shared& object) { ++objects.try_emplace(&object, Ref<Shared>(&object), 0).first->second.second; }

void Kept::release(const Shared* object) {
  const auto found = objects.find(object);
  if (found != objects.end() && --found->second.second == 0) objects.erase(found);
}

}  // namespace ga
