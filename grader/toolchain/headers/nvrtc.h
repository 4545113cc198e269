// Lets an unused include of NVRTC compile.
#pragma once
