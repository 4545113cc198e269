#include <algorithm>

#include "cpu_device/decode/decoder.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {
namespace {

// Whether the second load's addresses are the first's plus a constant, with the same alignment.
bool goes_with(const Op& leader, const Op& other) {
  return other.run == leader.run && other.info->arguments[0].id == leader.info->arguments[0].id &&
         other.bytes == leader.bytes && (other.offset - leader.offset) % static_cast<s32>(leader.bytes) == 0;
}

std::vector<Op*> find_group(Op* leader, const Op* end) {
  std::vector<Op*> group;
  const u32 address = leader->info->arguments[0].id;
  for (Op* op = leader; op != end; ++op) {
    if (goes_with(*leader, *op)) group.push_back(op);
    if (std::ranges::count(op->info->results, address, &Value::id) != 0) break;
  }
  return group;
}

}  // namespace

void group_loads(Kernel& kernel, const Segment& segment) {
  std::array<const Op*, load_group_slots> busy_until{};
  Op* const end = kernel.ops.data() + segment.first + segment.straight;
  for (Op* op = end - segment.straight; op != end; ++op) {
    const simd::GroupedLoads* handlers = simd::grouped_form_of(op->run);
    auto* const slot =
        std::ranges::find_if(busy_until, [&](const Op* last) { return last == nullptr || last < op; });
    if (handlers == nullptr || slot == busy_until.end()) continue;
    const std::vector<Op*> group = find_group(op, end);
    if (group.size() < 3) continue;
    *slot = group.back();
    const auto [lowest, highest] = std::ranges::minmax(group, {}, &Op::offset);
    kernel.instructions[op->index].group_offsets = {lowest->offset, highest->offset};
    for (Op* member : group) {
      member->run = member == op ? handlers->leader : handlers->follower;
      member->group = slot - busy_until.begin();
    }
  }
}

}  // namespace warpgrade::cpu_device
