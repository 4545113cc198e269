#pragma once

#include "cpu_device/ir/form.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

namespace warpgrade::cpu_device {

struct Products {
  // Adds the product of two row-major matrices in the form's shape to `sums`.
  void (*add)(const Form& form, const double* a, const double* b, double* sums);
};

WARPGRADE_VECTOR_TABLE(Products, products)

}  // namespace warpgrade::cpu_device
