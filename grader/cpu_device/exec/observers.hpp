#pragma once

#include "cpu_device/checks/checks.hpp"
#include "cpu_device/counters/traffic.hpp"
#include "cpu_device/races/race_checker.hpp"

namespace warpgrade::cpu_device {

// The one place where the executor names them.
using Observers = ObserverList<RaceChecker, UninitialisedChecker, DivergenceChecker, TrafficObserver>;

}  // namespace warpgrade::cpu_device
