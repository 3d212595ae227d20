// What a DLPack capsule holds.
#pragma once

#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace zlane::python {

// These are the contents of a capsule, as dlpack.h lays them out. nanobind keeps its own copies private, and
// neither checks the version nor tells of the flags.
struct LegacyManaged {
    nb::dlpack::dltensor tensor;
    void* context;
    void (*deleter)(LegacyManaged*);
};

struct VersionedManaged {
    std::uint32_t major;
    std::uint32_t minor;
    void* context;
    void (*deleter)(VersionedManaged*);
    std::uint64_t flags;
    nb::dlpack::dltensor tensor;
};

inline constexpr std::uint32_t known_major = 1;
inline constexpr std::uint64_t flag_read_only = 1;
inline constexpr std::uint64_t flag_is_copied = 2;

/// Null unless the object is a capsule of that name. A consumer renames the capsule that it has used.
template <class Managed>
Managed* content_of(nb::handle capsule, const char* name) {
    if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
    return static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

}  // namespace zlane::python
