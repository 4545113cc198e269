#pragma once

#include "judge/execution/call_result.hpp"
#include "judge/runtime/host_speed.hpp"

// What the model charges for host code. These are the only figures in it that come from a clock.
namespace warpgrade::judge {

// Whether it is worth asking how fast this machine is.
bool may_have_host_time(const CallResult& call);

// The call's host time on a host whose yardstick takes `modelled_yardstick_ms`. It is exactly zero for code
// that only calls CUDA.
double host_ms_of(const CallResult& call, const HostSpeed& speed, double modelled_yardstick_ms);

// A time that is not clearly another than the reference's counts as the reference's, so that grades repeat.
double charged_host_ms(double own, double reference);

}  // namespace warpgrade::judge
