#include "cpu_device/races/shared_shadow.hpp"

#include <algorithm>

namespace warpgrade::cpu_device {

SharedShadow::SharedShadow(ShadowPlan& plan, const ShadowLevels& levels, BlockContext& block)
    : variables_(block.shared.size()),
      shift_(plan.shared_cell_shift),
      claims_(ownership::claims_for(chosen_instruction_set)),
      plan_(plan),
      block_(block) {
  for (u32 number = 0; block.checks && number < variables_.size(); ++number) {
    Variable& variable = variables_[number];
    variable.level = levels.shared[number];
    const std::size_t cells = (block.shared[number].size >> shift_) + 1;
    if (variable.level == ShadowLevel::history) {
      variable.cells.resize(cells);
    } else {
      variable.owners.resize(cells + warp_size);
    }
  }
}

void SharedShadow::raise_level(u32 number, ShadowLevel level) {
  plan_.restart(block_.attempt, [&](ShadowLevels& levels) {
    levels.shared[number] = std::max(levels.shared[number], level);
  });
}

void SharedShadow::advance_epoch() {
  if (++epoch_ < last_epoch) return;
  epoch_ = 1;
  for (Variable& variable : variables_) {
    for (u32& word : variable.owners) word = word == ownership::in_flight ? word : 0;
  }
}

void SharedShadow::begin_block() {
  advance_epoch();
  for (Variable& variable : variables_) {
    variable.used_below = 0;
    variable.stripe = {};
    if (std::exchange(variable.pending_copies, 0) != 0) std::ranges::fill(variable.owners, 0);
  }
}

void SharedShadow::end_epoch() {
  for (Variable& variable : variables_) {
    const bool written = std::exchange(variable.stored, false) || variable.pending_copies != 0;
    if (variable.pending_copies == 0) variable.used_below = 0;
    const Stripe stripe = std::exchange(variable.stripe, {});
    const u32 begin = std::exchange(variable.reads_begin, ~u32{0});
    const u32 end = std::exchange(variable.reads_end, 0);
    if (!written || end == 0) continue;
    const u32 first = begin >> shift_;
    if ((begin < stripe.end && stripe.begin < end) ||
        claims_.any_used(&variable.owners[first], ((end - 1) >> shift_) + 1 - first, first_valid_word()))
      raise_level(&variable - variables_.data(), ShadowLevel::owners);
  }
  advance_epoch();
}

void SharedShadow::write_out_owners(Variable& variable) const {
  const Stripe stripe = std::exchange(variable.stripe, {});
  u32 thread = epoch_ << thread_bits | (stripe.next_thread - (stripe.end - stripe.begin) / sizeof(u32));
  for (u32 offset = stripe.begin; offset < stripe.end; offset += sizeof(Row), thread += warp_size) {
    u32* const owners = &variable.owners[offset / sizeof(u32)];
    for (u32 lane = 0; lane < warp_size; ++lane)
      owners[lane] = (thread + lane) << ownership::use_bits | ownership::written_by_one;
  }
  variable.used_below = stripe.end;
}

ownership::Claim SharedShadow::claim_of(const Access& access, Mask lanes) {
  Variable& variable = variables_[number_of(access.region)];
  write_out_stripe(variable);
  variable.stored = true;
  variable.used_below = ~u32{0};
  return {variable.owners.data(),
          access.offsets,
          ~u32{0},
          shift_,
          access.bytes,
          lanes,
          access.touch,
          epoch_ << thread_bits | access.first_thread,
          first_valid_word(),
          true,
          access.pattern == Pattern::consecutive};
}

void SharedShadow::record(const Access& access) {
  Variable& variable = variables_[number_of(access.region)];
  if (variable.level == ShadowLevel::history) return;
  if (variable.level == ShadowLevel::writes && access.touch == Touch::read) {
    for (const u32 lane : Lanes(access.lanes))
      record_reads(access.region, access.offsets[lane], access.offsets[lane] + access.bytes);
    return;
  }
  if (access.touch == Touch::async_write) variable.pending_copies += count_lanes(access.lanes);
  if (access.pattern == Pattern::uniform && access.touch == Touch::atomic) {
    const u32* cells = &variable.owners[access.offsets[0] >> shift_];
    const auto is_shared = [&](u32 word) {
      return word >= first_valid_word() && (word & ownership::atomic_by_any) == ownership::atomic_by_any;
    };
    if (std::all_of(cells, cells + (access.bytes >> shift_), is_shared)) return;
  }
  // An owner word tells only one thread from many, so two lanes stand for all that share their cells.
  const Mask after_first = access.lanes & (access.lanes - 1);
  const Mask lanes =
      access.pattern == Pattern::uniform ? access.lanes & ~(after_first & (after_first - 1)) : access.lanes;
  if (!claims_.claim(claim_of(access, lanes))) raise_level(number_of(access.region), ShadowLevel::history);
}

void SharedShadow::complete_copy(const Access& access) {
  variables_[number_of(access.region)].pending_copies -= count_lanes(access.lanes);
  claims_.grant(claim_of(access, access.lanes));
}

ShadowCell& SharedShadow::cell_at(const Region& region, u32 offset, u32 block) {
  ShadowCell& cell = variables_[number_of(region)].cells[offset >> shift_];
  const u32 user = cell.write.block != 0 ? cell.write.block : cell.others[0].block;
  if (user != block) cell = {};
  return cell;
}

}  // namespace warpgrade::cpu_device
