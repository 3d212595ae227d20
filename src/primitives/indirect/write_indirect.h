// In: a count. Out: the arguments of an indirect draw or dispatch of that size. One thread does it all.
#include "primitives/indirect/indirect_args.h"

KERNEL(write_indirect, IndirectArgs, 1) { store_indirect_words(args); }
