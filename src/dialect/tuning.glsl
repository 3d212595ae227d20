// What glsl.glsl and the kernels learn from the vendor's row of tuning.hpp, as specialisation constants.
// backends/tuning.cpp gives their values. Their ids start at 16; glsl.glsl has the lower ones.
layout(constant_id = 16) const bool NVIDIA = false;              // Take the forms of workarounds/nvidia.glsl.
layout(constant_id = 17) const bool ONE_WORD_BALLOTS = true;     // Count a vote's bits in its first word alone.
layout(constant_id = 18) const bool WRITTEN_OUT_REPEATS = true;  // REPEAT is not a loop.
layout(constant_id = 19) const bool WIDE_SHIFTS = true;          // Funnel shifts go through 64 bits.
layout(constant_id = 20) const bool FORWARD_PROGRESS = false;
layout(constant_id = 21) const bool BYTE_STORES = true;  // This one comes from the API, and not the row.

#define COLUMN(id, column, placeholder) layout(constant_id = id) const uint tuned_##column = placeholder;
#include "dialect/tuning_columns.h"
#undef COLUMN

#define TUNING(column) tuned_##column
#define TUNED_ARRAY(Type, name, count) Type name[count]
#define TUNED_ASSERT(condition)  // The C++ targets check it.
