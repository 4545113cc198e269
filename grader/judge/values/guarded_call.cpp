#include "judge/values/guarded_call.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <warpgrade/oracle.hpp>

#include "sandbox/usage.hpp"

namespace warpgrade::judge {
namespace {

// A signal handler fills it in, and may not allocate.
struct Guard {
  Guard() { ::sem_init(&over, 0, 0); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { ::sem_destroy(&over); }

  sem_t over{};
  int signal = 0;
  std::exception_ptr exception;
  void (*rethrow_in_library)() = nullptr;
  std::array<const void*, 64> stack{};
  std::size_t depth = 0;
  std::array<char, 128 << 10> spare_stack{};  // The ordinary one may have overflowed.
};

thread_local Guard* own_guard = nullptr;
std::array<struct sigaction, NSIG> earlier_actions{};
std::terminate_handler earlier_terminate = nullptr;

_Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* /*unused*/) {
  int interrupted = 0;
  const auto* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(frame, &interrupted));
  if (address != nullptr) own_guard->stack[own_guard->depth++] = address - (interrupted != 0 ? 0 : 1);
  return own_guard->depth < own_guard->stack.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

[[noreturn]] void stop_here() {
  // Walking a wrecked stack faults again, and leads back here.
  if (own_guard->depth == 0) _Unwind_Backtrace(note_frame, nullptr);
  ::sem_post(&own_guard->over);
  while (true) ::pause();
}

void on_fatal_signal(int signal) {
  if (own_guard == nullptr) {
    ::sigaction(signal, &earlier_actions[signal], nullptr);
    ::raise(signal);
    return;
  }
  own_guard->signal = signal;
  stop_here();
}

// With no handler above it, an exception comes here before anything is unwound.
void on_uncaught_exception() {
  if (own_guard == nullptr) earlier_terminate();
  own_guard->exception = std::current_exception();
  if (!own_guard->exception) std::abort();
  stop_here();
}

void on_librarys_uncaught_exception() {
  if (own_guard == nullptr || own_guard->rethrow_in_library == nullptr) std::abort();
  try {
    // With no exception under way, that ends here again.
    std::exchange(own_guard->rethrow_in_library, nullptr)();
  } catch (...) {
    own_guard->exception = std::current_exception();
  }
  stop_here();
}

// A prebuilt judge has its own copy of the C++ runtime, which never hears of what the library's copy throws.
void listen_to_runtime_of(void* library, Guard& guard) {
  const auto set_terminate = reinterpret_cast<std::terminate_handler (*)(std::terminate_handler)>(
      ::dlsym(library, "_ZSt13set_terminatePFvvE"));
  if (set_terminate == nullptr || set_terminate == &std::set_terminate) return;
  guard.rethrow_in_library = reinterpret_cast<void (*)()>(::dlsym(library, "__cxa_rethrow"));
  set_terminate(on_librarys_uncaught_exception);
}

void install_handlers() {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP})
    ::sigaction(signal, &action, &earlier_actions[signal]);
  earlier_terminate = std::set_terminate(on_uncaught_exception);
}

std::string words_for(const std::exception_ptr& exception) try {
  std::rethrow_exception(exception);
} catch (const OutOfBounds& error) {
  return fmt::format("the index {} lies outside {} elements", error.index, error.size);
} catch (const std::exception& error) {
  return error.what();
} catch (const char* text) {
  return text;
} catch (...) {
  return "it threw an exception";
}

thread_local double waits_of_guarded_calls = 0;

}  // namespace

double own_seconds_kept_waiting() {
  return waits_of_guarded_calls + sandbox::seconds_kept_waiting({static_cast<pid_t>(::syscall(SYS_gettid))});
}

std::optional<OracleFailure> call_guarded(const std::function<void()>& work, void* library) {
  static std::once_flag installed;
  std::call_once(installed, install_handlers);
  const auto guard = std::make_shared<Guard>();
  if (library != nullptr) listen_to_runtime_of(library, *guard);
  std::thread thread([guard, &work, &waits = waits_of_guarded_calls] {
    own_guard = guard.get();
    const stack_t spare{.ss_sp = guard->spare_stack.data(), .ss_size = guard->spare_stack.size()};
    stack_t earlier{};
    ::sigaltstack(&spare, &earlier);
    work();
    ::sigaltstack(&earlier, nullptr);
    own_guard = nullptr;
    waits += own_seconds_kept_waiting();
    ::sem_post(&guard->over);
  });
  TEMP_FAILURE_RETRY(::sem_wait(&guard->over));
  if (guard->signal == 0 && !guard->exception) {
    thread.join();
    return std::nullopt;
  }
  thread.detach();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's buffer is per thread.
  return OracleFailure{guard->exception ? words_for(guard->exception) : ::strsignal(guard->signal),
                       std::vector<const void*>(guard->stack.begin(), guard->stack.begin() + guard->depth)};
}

}  // namespace warpgrade::judge
