// Another of the headers of cuBLAS.
#pragma once

#include <cublas_v2.h>
