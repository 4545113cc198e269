#pragma once

#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

// Each sets how the instruction runs, and is false for one that is not of its kind. A form of its kind that
// it does not know is Unsupported.
bool bind_scalar_instruction(Instruction& instruction);
bool bind_memory_instruction(Instruction& instruction);
bool bind_async_instruction(Instruction& instruction);
bool bind_warp_instruction(Instruction& instruction);
bool bind_control_instruction(Instruction& instruction);

// Throws Unsupported unless the condition holds.
void require_form(bool condition);

void run_unsupported(Warp& warp, const Op& op);
void run_read_clock(Warp& warp, const Op& op);
void run_scalar(Warp& warp, const Op& op);
void run_guarded(Warp& warp, const Op& op);
// The general forms of ld, st and atom, for any address.
void run_load(Warp& warp, const Op& op);
void run_store(Warp& warp, const Op& op);
void run_atomic(Warp& warp, const Op& op);

// The handler for a call of malloc or free; null for any other name.
Handler heap_function(std::string_view name);

}  // namespace warpgrade::cpu_device
