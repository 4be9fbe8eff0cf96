#include "green/cpu_alarm.h"

#include <csignal>

#if defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#else
#include <mach/mach.h>
#endif

namespace ga {

#if defined(__linux__)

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

bool CpuAlarm::poll() { return false; }

#else

CpuAlarm::CpuAlarm() = default;
CpuAlarm::~CpuAlarm() = default;

void CpuAlarm::set() { pending_.store(true); }

// macOS has no such timer. Asking first leaves only the moment between the question and the signal.
bool CpuAlarm::poll() {
  if (!pending_.load()) return false;
  thread_basic_info_data_t info{};
  mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
  thread_info(pthread_mach_thread_np(thread_), THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info), &count);
  if (info.run_state != TH_STATE_RUNNING) return true;
  pending_.store(false);
  pthread_kill(thread_, SIGVTALRM);
  return false;
}

#endif

}  // namespace ga
