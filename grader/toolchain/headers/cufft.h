// Lets an unused include of cuFFT compile.
#pragma once
