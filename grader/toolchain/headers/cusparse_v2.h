// Lets an unused include of cuSPARSE compile.
#pragma once
