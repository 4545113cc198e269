#include "cpu_device/server/upcalls.hpp"

#include "cpu_device/server/dispatch.hpp"

namespace warpgrade::cpu_device {

void run_upcall(Context& context, protocol::Upcall upcall, const protocol::Values& arguments,
                std::span<std::byte> bytes) {
  if (context.caller == nullptr || context.in_upcall) return;
  const bool reads = upcall == protocol::Upcall::read_memory;
  context.caller->send_upcall(upcall, arguments, reads ? std::span<std::byte>() : bytes,
                              std::exchange(context.output, {}));
  for (context.in_upcall = true; context.in_upcall;) {
    Exchange call = context.caller->next();
    context.in_upcall = call.call() != protocol::Call::upcall_done;
    if (context.in_upcall) {
      const Status status = answer(context, call);
      call.reply(status, std::exchange(context.output, {}));
    } else if (reads) {
      call.read(bytes);
    }
  }
}

}  // namespace warpgrade::cpu_device
