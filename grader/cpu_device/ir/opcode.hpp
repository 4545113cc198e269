#pragma once

#include <array>

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/ir/modifiers.hpp"

namespace warpgrade::cpu_device {

// isa/families.cpp checks a family's forms, and exec/ has a file that runs them.
enum class Family : u8 { scalar, memory, async_copy, mbarrier, warp, tensor, texture, control };
enum class Touch : u8 { none, read, write, atomic, async_write };
enum class Flow : u8 { next, branch, table, barrier, call, return_, exit };

// What the model needs to know of the machine code.
enum class CostClass : u8 {
  simple,
  free,
  sign,
  comparison,
  selection,
  conversion,
  multiplication,
  division,
  special_function,
  bit_count,
  crossbar,
  tensor,
  branch,
  control,
  fence,
};

struct OpcodeProperties {
  std::string_view names;  // In PTX. None for what only the decoder makes.
  Modifiers variant{};     // Of the rows with one name, the first that has one of these, or asks for none.
  Family family = Family::scalar;
  Touch touch = Touch::none;
  Flow flow = Flow::next;
  CostClass cost = CostClass::simple;
  u8 weight = 0;      // What each thread adds to the one instruction that a warp is charged in the budget.
  u8 elements = 1;    // That it takes a register for.
  bool sums = false;  // It is used to go on from an earlier result.
  bool multiplies = false;
};

// clang-format off
#define WARPGRADE_OPCODES(X) \
  X(unsupported, "", .family = Family::control) \
  /* Arithmetic */ \
  X(add, "add", .sums = true) \
  X(sub, "sub", .sums = true) \
  X(min, "min", .cost = CostClass::comparison, .sums = true) \
  X(max, "max", .cost = CostClass::comparison, .sums = true) \
  X(mul, "mul", .cost = CostClass::multiplication, .multiplies = true) \
  X(mad, "mad", .cost = CostClass::multiplication, .sums = true, .multiplies = true) \
  X(fma, "fma", .sums = true, .multiplies = true) \
  X(mul24, "mul24", .weight = 2, .multiplies = true) \
  X(mad24, "mad24", .weight = 2, .multiplies = true) \
  X(madc, "madc", .weight = 2, .multiplies = true) \
  X(dp2a, "dp2a", .cost = CostClass::multiplication, .weight = 2, .elements = 2, .multiplies = true) \
  X(dp4a, "dp4a", .cost = CostClass::multiplication, .weight = 2, .elements = 4, .multiplies = true) \
  X(addc, "addc", .weight = 2) \
  X(subc, "subc", .weight = 2) \
  X(sad, "sad", .weight = 2) \
  X(copysign, "copysign", .weight = 2) \
  X(div, "div", .cost = CostClass::division) \
  X(rem, "rem", .cost = CostClass::division) \
  X(abs, "abs", .cost = CostClass::sign) \
  X(neg, "neg", .cost = CostClass::sign) \
  X(rcp, "rcp", .cost = CostClass::special_function) \
  X(sqrt, "sqrt", .cost = CostClass::special_function) \
  X(rsqrt, "rsqrt", .cost = CostClass::special_function, .weight = 2) \
  X(sin, "sin", .cost = CostClass::special_function, .weight = 2) \
  X(cos, "cos", .cost = CostClass::special_function, .weight = 2) \
  X(lg2, "lg2", .cost = CostClass::special_function, .weight = 2) \
  X(ex2, "ex2", .cost = CostClass::special_function, .weight = 2) \
  X(tanh, "tanh", .cost = CostClass::special_function, .weight = 2) \
  /* Bits */ \
  X(and_, "and") \
  X(or_, "or") \
  X(xor_, "xor") \
  X(not_, "not") \
  X(shl, "shl") \
  X(shr, "shr") \
  X(bfe, "bfe") \
  X(bfi, "bfi") \
  X(cnot, "cnot", .weight = 2) \
  X(lop3, "lop3", .weight = 2) \
  X(shf, "shf", .weight = 2) \
  X(fns, "fns", .weight = 2) \
  X(bmsk, "bmsk", .weight = 2) \
  X(szext, "szext", .weight = 2) \
  X(prmt, "prmt", .weight = 2) \
  X(popc, "popc", .cost = CostClass::bit_count, .weight = 2) \
  X(clz, "clz", .cost = CostClass::bit_count, .weight = 2) \
  X(brev, "brev", .cost = CostClass::bit_count, .weight = 2) \
  X(bfind, "bfind", .cost = CostClass::bit_count, .weight = 2) \
  /* Comparisons, moves and conversions */ \
  X(setp, "setp", .cost = CostClass::comparison) \
  X(selp, "selp", .cost = CostClass::selection) \
  X(set, "set", .weight = 2) \
  X(slct, "slct", .weight = 2) \
  X(testp, "testp", .weight = 2) \
  X(isspacep, "isspacep", .weight = 2) \
  X(mov, "mov", .cost = CostClass::free) \
  X(cvta, "cvta", .cost = CostClass::free) \
  X(cvt, "cvt", .cost = CostClass::conversion) \
  X(pack, "", .cost = CostClass::free) \
  X(unpack, "", .cost = CostClass::free) \
  /* Parts of registers */ \
  X(vadd, "vadd", .weight = 2) \
  X(vsub, "vsub", .weight = 2) \
  X(vabsdiff, "vabsdiff", .weight = 2) \
  X(vmin, "vmin", .weight = 2) \
  X(vmax, "vmax", .weight = 2) \
  X(vshl, "vshl", .weight = 2) \
  X(vshr, "vshr", .weight = 2) \
  X(vadd2, "vadd2", .weight = 2, .elements = 2) \
  X(vsub2, "vsub2", .weight = 2, .elements = 2) \
  X(vabsdiff2, "vabsdiff2", .weight = 2, .elements = 2) \
  X(vmin2, "vmin2", .weight = 2, .elements = 2) \
  X(vmax2, "vmax2", .weight = 2, .elements = 2) \
  X(vavrg2, "vavrg2", .weight = 2, .elements = 2) \
  X(vset2, "vset2", .weight = 2, .elements = 2) \
  X(vadd4, "vadd4", .weight = 2, .elements = 4) \
  X(vsub4, "vsub4", .weight = 2, .elements = 4) \
  X(vabsdiff4, "vabsdiff4", .weight = 2, .elements = 4) \
  X(vmin4, "vmin4", .weight = 2, .elements = 4) \
  X(vmax4, "vmax4", .weight = 2, .elements = 4) \
  X(vavrg4, "vavrg4", .weight = 2, .elements = 4) \
  X(vset4, "vset4", .weight = 2, .elements = 4) \
  /* Memory */ \
  X(ld, "ld ldu", .family = Family::memory, .touch = Touch::read, .cost = CostClass::free) \
  X(st, "st", .family = Family::memory, .touch = Touch::write, .cost = CostClass::free) \
  X(atom, "atom", .family = Family::memory, .touch = Touch::atomic, .weight = 2) \
  X(red, "red", .family = Family::memory, .touch = Touch::atomic, .weight = 2) \
  X(tex, "tex", .family = Family::texture, .touch = Touch::read, .cost = CostClass::free, .weight = 4) \
  /* Asynchronous copies and mbarriers */ \
  X(cp_arrive, "cp", .variant = "mbarrier", .family = Family::mbarrier, .touch = Touch::atomic, \
    .cost = CostClass::control, .weight = 2) \
  X(cp_commit, "cp", .variant = "commit_group", .family = Family::async_copy, \
    .cost = CostClass::control) \
  X(cp_wait, "cp", .variant = "wait_group wait_all", .family = Family::async_copy, \
    .cost = CostClass::control) \
  X(cp_async, "cp", .family = Family::async_copy, .touch = Touch::async_write, \
    .cost = CostClass::control) \
  X(mbarrier_init, "mbarrier", .variant = "init", .family = Family::mbarrier, .touch = Touch::write) \
  X(mbarrier_inval, "mbarrier", .variant = "inval", .family = Family::mbarrier, .touch = Touch::atomic, .weight = 2) \
  X(mbarrier_test, "mbarrier", .variant = "test_wait", .family = Family::mbarrier, .touch = Touch::atomic, .weight = 2) \
  X(mbarrier_pending, "mbarrier", .variant = "pending_count", .family = Family::mbarrier) \
  X(mbarrier_arrive, "mbarrier", .family = Family::mbarrier, .touch = Touch::atomic, .weight = 2) \
  /* Between the lanes of a warp */ \
  X(shfl, "shfl", .family = Family::warp, .cost = CostClass::crossbar) \
  X(match, "match", .family = Family::warp, .cost = CostClass::crossbar) \
  X(redux, "redux", .family = Family::warp, .cost = CostClass::crossbar) \
  X(vote, "vote", .family = Family::warp) \
  X(activemask, "activemask", .family = Family::warp) \
  X(bar_warp, "bar", .variant = "warp", .family = Family::warp, .cost = CostClass::control) \
  /* Tensor cores */ \
  X(mma, "mma", .family = Family::tensor, \
    .cost = CostClass::tensor, .weight = 4, .sums = true, .multiplies = true) \
  X(wmma_mma, "wmma", .variant = "mma", .family = Family::tensor, \
    .cost = CostClass::tensor, .weight = 4, .sums = true, .multiplies = true) \
  X(wmma_load, "wmma", .variant = "load", .family = Family::tensor, .touch = Touch::read, \
    .cost = CostClass::tensor, .weight = 4) \
  X(wmma_store, "wmma", .variant = "store", .family = Family::tensor, .touch = Touch::write, \
    .cost = CostClass::tensor, .weight = 4) \
  X(ldmatrix, "ldmatrix", .family = Family::tensor, .touch = Touch::read, .weight = 4) \
  X(movmatrix, "movmatrix", .family = Family::tensor, .weight = 4) \
  /* Control */ \
  X(bra, "bra", .family = Family::control, .flow = Flow::branch, .cost = CostClass::branch) \
  X(brx, "brx", .family = Family::control, .flow = Flow::table) \
  X(call, "call", .family = Family::control, .flow = Flow::call, \
    .cost = CostClass::control, .weight = 8) \
  X(ret, "ret", .family = Family::control, .flow = Flow::return_, .cost = CostClass::control) \
  X(exit, "exit", .family = Family::control, .flow = Flow::exit, .cost = CostClass::control) \
  X(bar, "bar barrier", .family = Family::control, .flow = Flow::barrier, .cost = CostClass::control) \
  X(fence, "fence membar", .family = Family::control, .cost = CostClass::fence) \
  X(trap, "trap brkpt", .family = Family::control) \
  X(nanosleep, "nanosleep", .family = Family::control) \
  X(pmevent, "pmevent", .family = Family::control) \
  X(cache_hint, "prefetch prefetchu createpolicy applypriority", .family = Family::control) \
  X(read_clock, "", .family = Family::control, .cost = CostClass::free) \
  /* Calls of the functions that the driver provides */ \
  X(call_printf, "", .family = Family::control, .cost = CostClass::control, .weight = 64) \
  X(call_assert, "", .family = Family::control, .cost = CostClass::control, .weight = 64) \
  X(call_malloc, "", .family = Family::control, .cost = CostClass::control, .weight = 64) \
  X(call_free, "", .family = Family::control, .cost = CostClass::control, .weight = 64)

#define WARPGRADE_ENUMERATOR(opcode, ...) opcode,
#define WARPGRADE_PROPERTIES(opcode, spellings, ...) {.names = spellings, __VA_ARGS__},
enum class Opcode : u8 { WARPGRADE_OPCODES(WARPGRADE_ENUMERATOR) };
inline constexpr auto opcode_table = std::to_array<OpcodeProperties>({WARPGRADE_OPCODES(WARPGRADE_PROPERTIES)});
#undef WARPGRADE_PROPERTIES
#undef WARPGRADE_ENUMERATOR
#undef WARPGRADE_OPCODES
// clang-format on

constexpr const OpcodeProperties& properties_of(Opcode opcode) {
  return opcode_table.at(static_cast<std::size_t>(opcode));
}

}  // namespace warpgrade::cpu_device
