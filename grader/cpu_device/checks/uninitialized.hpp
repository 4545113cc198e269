#pragma once

#include "cpu_device/events/observer_list.hpp"

namespace warpgrade::cpu_device {

// Finds values that were never written. They look like poison, so only those that do are announced.
class UninitialisedChecker : public Observer {
 public:
  UninitialisedChecker(PerWorker& /*worker*/, BlockContext& /*block*/) {}

  [[gnu::always_inline]] static u8 interest_in(const Execution& where, const Region& /*region*/,
                                               Touch /*touch*/) {
    return where.block.checks ? in_poison : in_nothing;
  }
  static void on(const PoisonRead& read);
  static void on(const PoisonOperand& use);
  static void on(const AbsentSource& shuffle);
};

}  // namespace warpgrade::cpu_device
