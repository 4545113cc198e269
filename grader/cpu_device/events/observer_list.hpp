#pragma once

#include <utility>

#include "cpu_device/events/events.hpp"

namespace warpgrade::cpu_device {

// What an observer needs of the order of execution. Each includes the one before.
enum class Schedule : u8 { any, warps_in_turn, blocks_in_turn };

// The default for a level at which an observer keeps nothing.
struct NoState {
  template <class... Ignored>
  explicit NoState(Ignored&... /*ignored*/) {}
};

// An observer is the state of one block, made from its PerWorker and the BlockContext. The state of one host
// thread is made from the PerAttempt; that from the PerKernel and the AttemptContext; and that from the
// Kernel. Each hears the events for which it has an overload of on().
//
// It may also have `u8 interest_in(const Execution&, const Region&, Touch)`, and its PerAttempt may have
// `Schedule schedule()`.
struct Observer {
  using PerKernel = NoState;
  using PerAttempt = NoState;
  using PerWorker = NoState;
};

template <std::size_t index, class State>
struct StateSlot {
  State state;
};

template <class Indices, class... State>
class States;

// One level of all observers' state. The compiler resolves the calls, so an event that none hears costs
// nothing.
template <std::size_t... index, class... State>
class States<std::index_sequence<index...>, State...> : public StateSlot<index, State>... {
 public:
  explicit States(const Kernel& kernel) : StateSlot<index, State>{State(kernel)}... {}
  template <class... Outer, class... Extra>
  explicit States(States<std::index_sequence<index...>, Outer...>& outer, Extra&... extra)
      : StateSlot<index, State>{State(static_cast<StateSlot<index, Outer>&>(outer).state, extra...)}... {}

  template <class Event>
  [[gnu::always_inline]] void announce(const Event& event) {
    (tell(StateSlot<index, State>::state, event), ...);
  }
  [[gnu::always_inline]] u8 interest_in(const Execution& where, const Region& region, Touch touch) const {
    return (interest_of(StateSlot<index, State>::state, where, region, touch) | ...);
  }
  Schedule schedule() const { return std::max({schedule_of(StateSlot<index, State>::state)...}); }

 private:
  [[gnu::always_inline]] static void tell(auto& one, const auto& event) {
    if constexpr (requires { one.on(event); }) one.on(event);
  }
  [[gnu::always_inline]] static u8 interest_of(const auto& one, const auto&... about) {
    if constexpr (requires { one.interest_in(about...); }) return one.interest_in(about...);
    return in_nothing;
  }
  static Schedule schedule_of(const auto& one) {
    if constexpr (requires { one.schedule(); }) return one.schedule();
    return Schedule::any;
  }
};

template <class... Each>
struct ObserverList {
  using Indices = std::index_sequence_for<Each...>;
  using PerKernel = States<Indices, typename Each::PerKernel...>;
  using PerAttempt = States<Indices, typename Each::PerAttempt...>;
  using PerWorker = States<Indices, typename Each::PerWorker...>;
  using PerBlock = States<Indices, Each...>;
};

}  // namespace warpgrade::cpu_device
