// Lets an unused include of the device side of cuRAND compile.
#pragma once

#include <curand.h>
