#pragma once

#include "judge/session/session.hpp"

namespace warpgrade::judge {

// The oracle's answers. For inputs with an answer slot they are computed once, and then read from the cache.
Answers answers_for(const Session& session, const Oracle& oracle, const Inputs& inputs);

}  // namespace warpgrade::judge
