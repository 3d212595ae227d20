// The whole C API, in C99. It is the library's stable binary interface: docs/c.md.
//
// Each function and field is the one of the same name in the C++ header that its section names, which states
// the contract. These rules hold throughout:
//
// - A function that can fail returns a `zlane_code`, and `zlane_last_error` then has the message. Results
// come
//   through its last parameters. A handle that it would have made is then null.
// - A null pointer is an error, unless it is to no bytes or no elements, or its comment allows it.
// - A struct that begins with `struct_size` can grow in later releases. Start it from its `_INIT` macro,
// which
//   has the defaults. One that zlane fills in needs only `struct_size`. The other structs never change.
// - Handles are opaque. Each has a `_destroy` function, which also takes null.
// - Flags are 0 or 1, text and paths are UTF-8, and `unused` is 0.
// - A list comes back as `(elements, capacity, count)`: `count` is its whole length, and what fits is
// written.
#ifndef ZLANE_ZLANE_H
#define ZLANE_ZLANE_H

#include "zlane/c/arrays.h"
#include "zlane/c/decoding.h"
#include "zlane/c/devices.h"
#include "zlane/c/embedding.h"
#include "zlane/c/loading.h"
#include "zlane/c/primitives.h"
#include "zlane/c/reading.h"

#endif
