#pragma once

#include "sandbox/warden/order.hpp"

namespace warpgrade::sandbox {

// Runs the order's program confined, holds it to its limits, and reports on the control socket. Returns
// once that socket is closed, with no process and no scratch folder left.
void supervise(const Order& order);

}  // namespace warpgrade::sandbox
