#include "cpu_device/server/landmarks.hpp"

#include <cstring>

namespace warpgrade::cpu_device {

void look_for_landmarks(Session& session, std::span<const std::byte> bytes) {
  for (std::size_t i = 0; i < most_landmarks; ++i) {
    const std::optional<Landmark>& landmark = session.case_options.landmarks[i];
    bool& seen = session.record.landmarks_seen[i];
    if (landmark && !seen)
      seen = memmem(bytes.data(), bytes.size(), landmark->data(), landmark->size()) != nullptr;
  }
}

void look_for_landmarks_in_mapped_memory(Session& session) {
  if (session.case_instructions != 0) return;
  for (const Allocation* allocation : session.memory.live()) {
    if (allocation->file) look_for_landmarks(session, {allocation->data, allocation->size});
  }
}

}  // namespace warpgrade::cpu_device
