// The parts of the pool that need no thread.
#include <doctest/doctest.h>

#include "pool/role_table.h"
#include "pool/stall_watch.h"

namespace ga::test {
namespace {

constexpr Time kStart = Time{} + 1h;

Stall limited() { return {.limitedSince = kStart}; }

}  // namespace

TEST_CASE("while a further lane can be had, nothing is done however long it takes") {
  CHECK(judge({}, kStart + 24h) == Verdict::Wait);
  CHECK(judge({.mayGrow = true, .isStuck = true}, kStart + 24h) == Verdict::Wait);
}

TEST_CASE("lanes grow once none has come free for a while, and behind sleepers only one at a time") {
  Stall stall = limited();
  stall.mayGrow = true;
  CHECK(judge(stall, kStart + kGrowAfter - 1ms) == Verdict::Wait);
  CHECK(judge(stall, kStart + kGrowAfter) == Verdict::Grow);
  stall.lastRelief = kStart + 1ms;
  CHECK(judge(stall, kStart + kGrowAfter) == Verdict::Wait);

  stall.isMostlySleeping = true;
  stall.lastGrowth = kStart + 1s;
  CHECK(judge(stall, stall.lastGrowth + kGrowBehindSleepers - 1ms) == Verdict::Wait);
  CHECK(judge(stall, stall.lastGrowth + kGrowBehindSleepers) == Verdict::Grow);
}

TEST_CASE("tasks fail within a second when nothing can help, and never otherwise") {
  Stall stall = limited();
  stall.isStuck = true;
  CHECK(judge(stall, kStart) == Verdict::Wait);
  CHECK(judge(stall, kStart + 500ms) == Verdict::GiveUp);
  stall.mayGrow = true;
  CHECK(judge(stall, kStart + 24h) == Verdict::Grow);
  CHECK(judge(limited(), kStart + 24h) == Verdict::Warn);
}

TEST_CASE("a long wait gives one warning, and none while lanes keep coming free") {
  Stall stall = limited();
  CHECK(judge(stall, kStart + kWarnAfter - 1ms) == Verdict::Wait);
  CHECK(judge(stall, kStart + kWarnAfter) == Verdict::Warn);
  stall.lastRelief = kStart + 1s;
  CHECK(judge(stall, kStart + kWarnAfter) == Verdict::Wait);
  stall.hasWarned = true;
  CHECK(judge(stall, kStart + 24h) == Verdict::Wait);
}

TEST_CASE("a lane that does not arrive is given up") {
  CHECK(judge({.startingSince = kStart}, kStart + kLongestLaunch - 1ms) == Verdict::Wait);
  CHECK(judge({.startingSince = kStart}, kStart + kLongestLaunch) == Verdict::FailToStart);
}

TEST_CASE("a lane serves only after it has arrived, and never again once it is leaving") {
  using enum Role;
  for (const Role role : {Idle, Away, Serving, Sharing, Tied, Leaving}) {
    CHECK_FALSE(RoleTable::isLegal(Vacant, role));
    CHECK_FALSE(RoleTable::isLegal(role, Starting));
    CHECK(RoleTable::isLegal(role, Vacant));
    CHECK(RoleTable::isLegal(Starting, role) == (role == Idle));
    CHECK(RoleTable::isLegal(Leaving, role) == (role == Tied));
  }
}

TEST_CASE("the counts follow the roles, and a seat is used again") {
  Seats seats;
  Monitor monitor([] { return Monitor::Report(); });
  RoleTable roles(seats, monitor);
  seats.setLimits(2, 2);
  Seat& first = *roles.take(nullptr);
  Seat& second = *roles.take(nullptr);
  CHECK(roles.take(nullptr) == nullptr);

  roles.change(first, Role::Idle);
  roles.change(second, Role::Idle);
  CHECK(roles.idle() == std::vector{&first, &second});
  roles.change(second, Role::Tied);
  CHECK((seats.free() == 1 && seats.occupied() == 1 && roles.idle() == std::vector{&first}));

  roles.vacate(second);
  CHECK((seats.sharedLanes() == 1 && seats.occupied() == 0));
  CHECK(roles.take(nullptr) == &second);
}

}  // namespace ga::test
