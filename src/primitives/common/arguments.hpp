// Checking a primitive's arguments, and reading a count on the host.
#pragma once

#include <initializer_list>

#include "zlane/elements.hpp"
#include "zlane/memory.hpp"
#include "zlane/status.hpp"

namespace zlane::detail {

Status check_count(const char* name, const Count& count, std::uint64_t limit = max_elements);

Status check_choice(const char* name, std::uint32_t value, std::initializer_list<std::uint32_t> choices);

struct Array {
    const char* name;
    Address address;
    std::uint32_t element_bytes;  ///< 0 if the operation does not use it.
};

/// Checks that the array has an address, aligned to an element, unless it has no elements.
Status check_array(const Array& array, std::uint64_t count);

/// Checks that an address is aligned, if it is given at all.
Status check_optional(const char* name, Address address, std::uint32_t alignment);

/// Checks that two arrays of `count` elements do not overlap.
Status check_apart(const Array& a, const Array& b, std::uint64_t count);

/// The same, but they may also be one array.
Status check_same_or_apart(const Array& a, const Array& b, std::uint64_t count);

/// For an output that may be as short as what is written to it, so that only its start can be checked.
Status check_starts_outside(const Array& output, const Array& input, std::uint64_t count);

/// For the `cpu` device, as its work runs: clamps the count, and raises its flag.
std::uint64_t read_on_host(const Count& count);

}  // namespace zlane::detail
