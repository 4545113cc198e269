#pragma once

#include "judge/values/inputs.hpp"

// Holds arrays that come from outside to a task's arguments. All of these throw std::invalid_argument.
namespace warpgrade::judge {

void store_value(ElementType type, long double value, std::byte* element);

// For an argument of integers.
void check_fit(const Argument& argument, long double value);

// Fills in the scalars that `arrays` hold or that their shapes imply. Then none may be missing, and all
// arrays must have their arguments' shapes. Inputs go by their names, and answers by their answer names.
void settle_scalars(const Task& task, const Arrays& arrays, Scalars& scalars);

// Stores the elements in the argument's type.
void store_array(const Argument& argument, const Array& array, std::byte* to);

Array array_of(const Argument& argument, const Scalars& scalars, const std::byte* elements);

// The case's inputs: `arrays` where they have one, and otherwise random values. Answers among them are kept.
Inputs inputs_with(const Task& task, const Case& graded, Arrays arrays, std::uint64_t seed, unsigned threads);

}  // namespace warpgrade::judge
