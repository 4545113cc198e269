#pragma once

#include "cpu_device/exec/warp.hpp"

namespace warpgrade::cpu_device {

// The general handler of an instruction in each family.
Handler scalar_handler(const Form& form);
Handler memory_handler(const Form& form);
Handler async_handler(const Form& form);
Handler warp_handler(const Form& form);
Handler tensor_handler(const Form& form);
Handler control_handler(const Form& form);
void run_texture_fetch(Warp& warp, const Op& op);

// Those that faster handlers fall back on.
void run_scalar(Warp& warp, const Op& op);
void run_load(Warp& warp, const Op& op);
void run_store(Warp& warp, const Op& op);
void run_atomic(Warp& warp, const Op& op);
void run_async_copy(Warp& warp, const Op& op);
void run_mbarrier(Warp& warp, const Op& op);
void run_matrix_product(Warp& warp, const Op& op);
void run_fragment_load(Warp& warp, const Op& op);
void run_small_matrix_load(Warp& warp, const Op& op);
void run_fragment_store(Warp& warp, const Op& op);
void run_small_transpose(Warp& warp, const Op& op);

// The first argument of these is the local address of the caller's frame, in which Instruction::call places
// arguments and results.
void call_printf(Warp& warp, const Op& op);
void call_failed_assert(Warp& warp, const Op& op);
void call_malloc(Warp& warp, const Op& op);
void call_free(Warp& warp, const Op& op);

// Where a lane's current frame begins in the block's local memory.
u32 frame_of(const Warp& warp, u32 lane);

// The bytes from one line of a fragment in memory to the next.
s64 line_pitch_of(const Warp& warp, const Instruction& instruction);
// Each lane holds a part of every fragment, so with one missing a GPU's result is undefined.
void require_whole_warp(Warp& warp, const Op& op);

}  // namespace warpgrade::cpu_device
