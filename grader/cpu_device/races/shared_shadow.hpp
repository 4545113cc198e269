#pragma once

#include <vector>

#include "cpu_device/races/ownership.hpp"
#include "cpu_device/races/shadow_cell.hpp"
#include "cpu_device/races/shadow_plan.hpp"

namespace warpgrade::cpu_device {

// The shadow memory of one block's shared variables.
//
// An epoch is the time between two barriers of the whole block. Accesses in different epochs never race, so
// below ShadowLevel::history only the current one is remembered. A thread's number in an owner word begins
// with the epoch, so that a barrier clears nothing.
class SharedShadow {
 public:
  SharedShadow(ShadowPlan& plan, const ShadowLevels& levels, BlockContext& block);

  [[gnu::always_inline]] ShadowLevel level_of(const Region& region) const {
    return variables_[number_of(region)].level;
  }

  void begin_block();
  void end_epoch();
  void record(const Access& access);
  // Does the same for the commonest store, or gives false.
  [[gnu::always_inline]] bool record_runs(const Access& access) {
    Variable& variable = variables_[number_of(access.region)];
    if (access.pattern != Pattern::consecutive || access.touch != Touch::write || shift_ != 2 ||
        variable.level == ShadowLevel::history)
      return false;
    variable.stored = true;
    if (access.is_one_run && extend_stripe(variable, access)) return true;
    write_out_stripe(variable);
    return claims_.claim_unused_runs(variable.owners.data(), access.offsets,
                                     epoch_ << thread_bits | access.first_thread, first_valid_word(),
                                     variable.used_below);
  }
  [[gnu::always_inline]] void record_reads(const Region& region, u32 begin, u32 end) {
    Variable& variable = variables_[number_of(region)];
    variable.reads_begin = begin < variable.reads_begin ? begin : variable.reads_begin;
    variable.reads_end = end > variable.reads_end ? end : variable.reads_end;
  }
  void complete_copy(const Access& access);
  // At ShadowLevel::history. `block` is as in BlockClocks.
  ShadowCell& cell_at(const Region& region, u32 offset, u32 block);

 private:
  static constexpr u32 thread_bits = 10;
  static constexpr u32 last_epoch = (1 << (32 - thread_bits - ownership::use_bits)) - 2;

  // Words that consecutive threads have stored side by side, as when a block fills a tile. Their owners are
  // written out only if the epoch has another recorded access to the variable.
  struct Stripe {
    u32 begin = 0;
    u32 end = 0;
    u32 next_thread = 0;
  };

  struct Variable {
    ShadowLevel level = ShadowLevel::writes;
    // At ShadowLevel::writes, the bounds of this epoch's reads, and whether it has had a write.
    u32 reads_begin = ~u32{0};
    u32 reads_end = 0;
    bool stored = false;
    u32 used_below = 0;  // No owner word is valid from this offset on.
    u32 pending_copies = 0;
    Stripe stripe;  // No owner word is valid from its beginning on.
    std::vector<u32> owners;
    std::vector<ShadowCell> cells;
  };

  [[gnu::always_inline]] static u32 number_of(const Region& region) {
    return region.base >> address_map::shared_shift;
  }
  [[gnu::always_inline]] u32 first_valid_word() const { return epoch_ << thread_bits << ownership::use_bits; }
  [[gnu::always_inline]] static bool extend_stripe(Variable& variable, const Access& access) {
    const u32 begin = access.offsets[0];
    Stripe& stripe = variable.stripe;
    if (stripe.begin == stripe.end && begin >= variable.used_below) {
      stripe.begin = begin;
    } else if (stripe.begin == stripe.end || begin != stripe.end ||
               access.first_thread != stripe.next_thread) {
      return false;
    }
    stripe.end = begin + sizeof(Row);
    stripe.next_thread = access.first_thread + warp_size;
    return true;
  }
  [[gnu::always_inline]] void write_out_stripe(Variable& variable) const {
    if (variable.stripe.begin != variable.stripe.end) write_out_owners(variable);
  }
  void write_out_owners(Variable& variable) const;
  ownership::Claim claim_of(const Access& access, Mask lanes);
  void advance_epoch();
  [[noreturn]] void raise_level(u32 number, ShadowLevel level);

  std::vector<Variable> variables_;
  u32 epoch_ = 0;
  u32 shift_;
  const ownership::Claims& claims_;
  ShadowPlan& plan_;
  BlockContext& block_;
};

}  // namespace warpgrade::cpu_device
