#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

const Row& masks_of(const Warp& warp, const Op& op) { return warp.rows[op.info->arguments.back().row]; }

void announce_masks(Warp& warp, const Op& op) {
  warp.block->observers.announce(MasksGiven{execution_of(warp, op, warp.active), masks_of(warp, op)});
}

// The active lanes that this lane's member mask names.
Mask members_of(const Warp& warp, const Op& op, u32 lane) { return masks_of(warp, op)[lane] & warp.active; }

// Calls `visit` once for each set of lanes that give the same member mask.
template <class Visit>
void for_each_team(const Warp& warp, const Op& op, Visit visit) {
  for (Mask rest = warp.active; rest != 0;) {
    const u32 first = std::countr_zero(rest);
    const Mask team = (members_of(warp, op, first) & rest) | Mask{1} << first;
    rest &= ~team;
    visit(team);
  }
}

template <Handler handler>
void exchanging(Warp& warp, const Op& op) {
  announce_masks(warp, op);
  warp.block->observers.announce(LanesExchange{execution_of(warp, op, warp.active)});
  handler(warp, op);
}

enum class Shuffle : u8 { up, down, butterfly, index };

template <Shuffle mode>
void run_shuffle(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Row& values = warp.rows[instruction.arguments[0].row];
  const Row& distances = warp.rows[instruction.arguments[1].row];
  const Row& bounds = warp.rows[instruction.arguments[2].row];
  Row sources;
  Row in_range;
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const u32 distance = distances[lane] & 31;
    const u32 fixed = bounds[lane] >> 8 & 31;
    const auto limit = static_cast<s32>((lane & fixed) | (bounds[lane] & 31 & ~fixed));
    const auto source = static_cast<s32>(mode == Shuffle::up          ? lane - distance
                                         : mode == Shuffle::down      ? lane + distance
                                         : mode == Shuffle::butterfly ? lane ^ distance
                                                                      : (lane & fixed) | (distance & ~fixed));
    in_range[lane] = (mode == Shuffle::up ? source >= limit : source <= limit) ? all_lanes : 0;
    sources[lane] = in_range[lane] != 0 ? source : lane;
  }
  Row shuffled;
  for (u32 lane = 0; lane < warp_size; ++lane) shuffled[lane] = values[sources[lane]];
  Row& result = warp.rows[instruction.results[0].row];
  const Row masks = masks_of(warp, op);  // The result may have their row.
  if (warp.active == all_lanes && masks[0] == all_lanes && on_rows.is_uniform(masks)) {
    result = shuffled;
    if (instruction.results.size() > 1) warp.rows[instruction.results[1].row] = in_range;
    return;
  }
  for (const u32 lane : Lanes(warp.active)) {
    const bool absent = sources[lane] != lane && ((warp.active & masks[lane]) >> sources[lane] & 1) == 0;
    if (absent)
      warp.block->observers.announce(AbsentSource{execution_of(warp, op, warp.active), lane, sources[lane]});
    result[lane] = absent ? warp.block->memory.fresh_word() : shuffled[lane];
    if (instruction.results.size() > 1) warp.write(instruction.results[1], lane, in_range[lane]);
  }
}

void run_vote(Warp& warp, const Op& op) {
  const Form& form = op.info->form;
  for_each_team(warp, op, [&](Mask team) {
    const Mask yes = team & true_lanes(warp.rows[op.info->arguments[0].row]);
    const bool agreed = form.has("any") ? yes != 0 : yes == team || (form.has("uni") && yes == 0);
    warp.write_all(op.info->results[0], team, form.has("ballot") ? yes : agreed ? all_lanes : 0);
  });
}

void run_match(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  std::array<u64, warp_size> values{};
  for (const u32 lane : Lanes(warp.active))
    values[lane] = extend(warp.read(instruction.arguments[0], lane), instruction.form.type());
  for_each_team(warp, op, [&](Mask team) {
    for (const u32 lane : Lanes(team)) {
      Mask equal = 0;
      for (const u32 other : Lanes(team)) equal |= values[other] == values[lane] ? Mask{1} << other : 0;
      warp.write(instruction.results[0], lane, instruction.form.has("any") || equal == team ? equal : 0);
      if (instruction.results.size() > 1)
        warp.write(instruction.results[1], lane, equal == team ? all_lanes : 0);
    }
  });
}

void run_reduce(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  for_each_team(warp, op, [&](Mask team) {
    u64 total = warp.read(instruction.arguments[0], std::countr_zero(team));
    for (const u32 lane : Lanes(team & (team - 1))) {
      total =
          atomic_result(instruction.form, Space::none, total, warp.read(instruction.arguments[0], lane), 0);
    }
    warp.write_all(instruction.results[0], team, total);
  });
}

void run_sync_warp(Warp& warp, const Op& op) {
  announce_masks(warp, op);
  for_each_team(warp, op, [&](Mask team) { synchronise_lanes(warp, op, team); });
}

void run_active_mask(Warp& warp, const Op& op) {
  warp.write_all(op.info->results[0], warp.active, warp.active);
}

Handler shuffle_handler(const Form& form) {
  if (form.has("up")) return exchanging<run_shuffle<Shuffle::up>>;
  if (form.has("down")) return exchanging<run_shuffle<Shuffle::down>>;
  return form.has("bfly") ? exchanging<run_shuffle<Shuffle::butterfly>>
                          : exchanging<run_shuffle<Shuffle::index>>;
}

}  // namespace

void synchronise_lanes(Warp& warp, const Op& op, Mask lanes) {
  warp.block->observers.announce(LanesSynchronised{execution_of(warp, op, lanes), lanes == warp.live});
}

Handler warp_handler(const Form& form) {
  switch (form.opcode) {
    case Opcode::shfl: return shuffle_handler(form);
    case Opcode::vote: return exchanging<run_vote>;
    case Opcode::match: return exchanging<run_match>;
    case Opcode::redux: return exchanging<run_reduce>;
    case Opcode::bar_warp: return run_sync_warp;
    default: return run_active_mask;
  }
}

}  // namespace warpgrade::cpu_device
