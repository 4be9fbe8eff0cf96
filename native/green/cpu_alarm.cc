#include "green/cpu_alarm.h"

#include <csignal>

#if defined(GA_LINUX)
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace ga {

#if defined(GA_LINUX)

// A timer on the thread's CPU clock is looked at in the kernel's tick, and only while the thread runs.
CpuAlarm::CpuAlarm() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGVTALRM;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  hasTimer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
}

CpuAlarm::~CpuAlarm() {
  if (hasTimer_) timer_delete(timer_);
}

// Without a timer the thread runs on beside its successor, until its next call.
void CpuAlarm::set() {
  constexpr itimerspec kSoon{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 50'000}};
  if (hasTimer_) timer_settime(timer_, 0, &kSoon, nullptr);
}

void CpuAlarm::cancel() {
  constexpr itimerspec kOff{};
  if (hasTimer_) timer_settime(timer_, 0, &kOff, nullptr);
}

bool CpuAlarm::poll() { return false; }

#else

CpuAlarm::CpuAlarm() = default;
CpuAlarm::~CpuAlarm() = default;

void CpuAlarm::set() { pending_.store(true); }
void CpuAlarm::cancel() { pending_.store(false); }

// macOS has no such timer. Asking first leaves only the moment between the question and the signal.
bool CpuAlarm::poll() {
  if (!pending_.load()) return false;
  if (clock_.standsStill()) return true;
  pending_.store(false);
  pthread_kill(thread_, SIGVTALRM);
  return false;
}

#endif

}  // namespace ga
