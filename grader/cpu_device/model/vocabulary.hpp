#pragma once

#include "cpu_device/client/profile.hpp"
#include "cpu_device/hardware/request_shape.hpp"

// The device's types that the whole model speaks of.
namespace warpgrade::model {

using cpu_device::InstructionProfile;
using cpu_device::LaunchProfile;
using cpu_device::Opcode;
using cpu_device::Request;
using cpu_device::Space;
using cpu_device::Traffic;
using cpu_device::warp_size;

}  // namespace warpgrade::model
