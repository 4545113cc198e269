// The checkers that need no shadow memory: bounds, uninitialised reads, and threads that miss a barrier.
// Those that are observers are included here, and listed in exec/observers.hpp.
// May use: events.
#pragma once

#include "cpu_device/checks/divergence.hpp"
#include "cpu_device/checks/uninitialized.hpp"
