#include "table/table.h"

#include <map>
#include <random>
#include <string>

#include "harness.h"

namespace ga::test {
namespace {

constexpr size_t kAnyMemory = size_t{1} << 40U;

Key keyOf(const std::string& text) { return {Key::Kind::Latin1, std::as_bytes(std::span(text))}; }

/// Every other one is too long for its entry.
std::string nameOf(unsigned number) { return std::string(size_t{number} % 2 * 20, '-') + std::to_string(number); }

Value boxOf(const std::string& text) { return {0, makeRef<Box>(Message::ofText(text))}; }

std::map<std::string, int> countKeys(Table& table) {
  std::map<std::string, int> counts;
  for (uint64_t next = 0; next < Table::kEnd;) {
    next = table.scan(next, [&](const Entry& entry) {
      const std::span<const std::byte> bytes = entry.key().bytes;
      ++counts[{reinterpret_cast<const char*>(bytes.data()), bytes.size()}];
    });
  }
  return counts;
}

}  // namespace

TEST_CASE("a table agrees with a std::map as it grows and shrinks, and gives its memory back") {
  const int64_t before = Weight::sum();
  Ref<Table> table = makeRef<Table>(kAnyMemory);
  std::map<std::string, int> expected;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (unsigned step = 0; step < 120'000; ++step) {
    const std::string name = nameOf(random() % 8000);
    if (random() % 16 < (step / 30'000 % 2 == 0 ? 15 : 1)) {
      table->set(keyOf(name), boxOf(name));
      expected[name] = 1;
    } else {
      REQUIRE(table->remove(keyOf(name)) == (expected.erase(name) == 1));
    }
  }
  CHECK(table->size() == expected.size());
  CHECK(countKeys(*table) == expected);
  for (const auto& [name, count] : expected)
    REQUIRE(table->get(keyOf(name)).value_or(boxOf("")).box->message.text() == name);
  table = nullptr;
  CHECK(Weight::sum() == before);
}

TEST_CASE("threads that write one table lose nothing, and a scan beside them meets each key that stays once") {
  constexpr unsigned kThreads = 4;
  constexpr unsigned kKeys = 3000;
  const Ref<Table> table = makeRef<Table>(kAnyMemory);
  const std::string boxed = "boxed";
  for (unsigned i = 0; i < kKeys; ++i) table->add(keyOf(nameOf(i)), 0);
  std::atomic<unsigned> working{kThreads};
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (unsigned thread = 1; thread <= kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      for (unsigned i = 0; i < kKeys; ++i) {
        table->add(keyOf(nameOf(i)), 1);
        table->set(keyOf(nameOf(thread * kKeys + i)), boxOf(boxed));
        for (bool isDone = false; !isDone;) {
          const std::optional<Value> old = table->get(keyOf(boxed));
          const int count = old ? std::stoi(std::string(old->box->message.text())) : 0;
          isDone = table->replace(keyOf(boxed), old, boxOf(std::to_string(count + 1)));
        }
      }
      for (unsigned i = 0; i < kKeys; ++i) table->remove(keyOf(nameOf(thread * kKeys + i)));
      working.fetch_sub(1);
    });
  }
  bool isRight = true;
  do {
    std::map<std::string, int> counts = countKeys(*table);
    for (unsigned i = 0; i < kKeys; ++i) isRight = isRight && counts[nameOf(i)] == 1;
    isRight = isRight && table->size() >= kKeys;
  } while (working.load() > 0);
  for (std::thread& thread : threads) thread.join();
  CHECK(isRight);
  CHECK(table->get(keyOf(boxed)).value_or(boxOf("")).box->message.text() == std::to_string(kThreads * kKeys));
  for (unsigned i = 0; i < kKeys; ++i) REQUIRE(table->add(keyOf(nameOf(i)), 0) == kThreads);
  table->clear();
  CHECK(table->size() == 0);
}

}  // namespace ga::test
