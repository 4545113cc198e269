// Lets an unused include of cuSOLVER compile.
#pragma once
