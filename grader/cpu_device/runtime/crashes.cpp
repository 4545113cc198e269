// Tells the device where the program died, so that the finding can name the line.
#include "cpu_device/runtime/crashes.hpp"

#include <cxxabi.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <exception>
#include <typeinfo>

#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

struct ProbedCopy {
  const char* function = nullptr;
  std::uint64_t bytes = 0;
  bool for_writing = false;
};
thread_local volatile const ProbedCopy* probed_copy = nullptr;

std::array<char, protocol::longest_exception> uncaught_exception{};
std::terminate_handler standard_terminate = nullptr;

void note_exception_and_terminate() {
  if (const std::type_info* type = abi::__cxa_current_exception_type()) {
    const char* name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    const auto note = [&](const char* separator, const char* what) {
      std::snprintf(uncaught_exception.data(), uncaught_exception.size(), "%s%s%s",
                    name != nullptr ? name : type->name(), separator, what);
    };
    try {
      throw;
    } catch (const std::exception& exception) {
      note(": ", exception.what());
    } catch (...) {
      note("", "");
    }
  }
  standard_terminate();
}

void report_and_die(int signal, siginfo_t* info, void* /*context*/) {
  // Walking a wrecked stack faults again, and the second entry then reports the first signal.
  static thread_local protocol::Stack stack;
  static thread_local protocol::Arguments first{};
  if (first[0] == 0) {
    first = {static_cast<std::uint64_t>(signal), signal == SIGABRT ? 0 : number(info->si_addr)};
    capture_stack(stack);
  }
  for (const int fatal : {SIGSEGV, SIGBUS, static_cast<int>(first[0])}) std::signal(fatal, SIG_DFL);
  if (probed_copy != nullptr) {
    ask(probed_copy->function, Call::report_bad_copy, {probed_copy->bytes, probed_copy->for_writing},
        {.stack = &stack});
  } else {
    ask("", Call::report_signal, first, {.payload = uncaught_exception.data(), .stack = &stack});
  }
  // What the program printed often says why it died.
  fflush_unlocked(stdout);
  std::raise(static_cast<int>(first[0]));
}

[[gnu::constructor(101)]] void install_crash_handlers() {
  static std::array<char, 256 << 10> spare_stack;  // The ordinary one may have overflowed.
  const stack_t alternate{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action {};
  action.sa_sigaction = report_and_die;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) sigaction(signal, &action, nullptr);
#ifdef __aarch64__
  // The trap that the compiler puts after undefined behaviour, which on x86 is an illegal instruction.
  sigaction(SIGTRAP, &action, nullptr);
#endif
  standard_terminate = std::set_terminate(note_exception_and_terminate);
}

}  // namespace

void probe_host_rows(const char* function, const void* rows, std::size_t pitch, std::size_t width,
                     std::size_t height, bool for_writing) {
  // The smallest on any processor that we run on.
  constexpr std::uint64_t page = 4096;
  const volatile ProbedCopy copy{function, width * height, for_writing};
  probed_copy = &copy;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  for (std::size_t row = 0; row < height; ++row) {
    const std::uint64_t start = number(rows) + row * pitch;
    for (std::uint64_t address = start; address - start < width; address = (address | (page - 1)) + 1) {
      auto* byte = reinterpret_cast<volatile char*>(address);
      const char value = *byte;
      if (for_writing) *byte = value;
    }
  }
  std::atomic_signal_fence(std::memory_order_seq_cst);
  probed_copy = nullptr;
}

}  // namespace warpgrade::cpu_device::runtime
