// Turns a count into the arguments of a draw or a dispatch, on one thread.
#include "primitives/indirect/indirect_args.h"

KERNEL(write_indirect, IndirectArgs, 1) { store_indirect_words(args); }
