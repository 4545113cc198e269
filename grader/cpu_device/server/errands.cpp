#include "cpu_device/server/errands.hpp"

#include "cpu_device/server/dispatch.hpp"

namespace warpgrade::cpu_device {

void run_errand(Session& session, protocol::Errand errand, const protocol::Values& arguments,
                std::span<std::byte> bytes) {
  if (session.caller == nullptr || session.in_errand) return;
  const bool reads = errand == protocol::Errand::read_memory;
  session.caller->send_errand(errand, arguments, reads ? std::span<std::byte>() : bytes,
                              std::exchange(session.output, {}));
  for (session.in_errand = true; session.in_errand;) {
    Exchange call = session.caller->next();
    session.in_errand = call.call() != protocol::Call::errand_done;
    if (session.in_errand) {
      const Status status = answer(session, call);
      call.reply(status, std::exchange(session.output, {}));
    } else if (reads) {
      call.read(bytes);
    }
  }
}

}  // namespace warpgrade::cpu_device
