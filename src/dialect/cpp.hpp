// What the preludes for CUDA and for the host share.
//
// The includer defines:
//   FN, METHOD             how a function and a member function are declared
//   Address, u64 and kin   the types
//   object_at<T>(address)  a reference to what lies there
//   Elements<T>            an array at an address, with operator[]
#pragma once

#include <cstdint>

#define INOUT(Type) Type&
#define STATIC_ASSERT(condition) static_assert(condition)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REPEAT_UP_TO(most, i, count, body) \
    static_assert((count) <= (most));      \
    UNROLL                                 \
    for (uint i = 0; i < (count); ++i) body
// NOLINTEND(bugprone-macro-parentheses)
#define REPEAT(i, count, body) REPEAT_UP_TO(8, i, count, body)
#define REPEAT_SOME(i, count, body) REPEAT_UP_TO(16, i, count, body)
#define REPEAT_MANY(i, count, body) REPEAT_UP_TO(48, i, count, body)
#define UNUSED [[maybe_unused]]
#define POINTER(Name, Type) using Name = Pointer<Type>    // NOLINT(bugprone-macro-parentheses)
#define POINTER64(Name, Type) using Name = Pointer<Type>  // NOLINT(bugprone-macro-parentheses)

namespace zlane::dialect {

constexpr Address NULL_ADDRESS{};

struct alignas(16) uvec4 {
    uint x, y, z, w;
};

/// An array in device memory, spelled as GLSL spells a buffer reference: `pointer.at[index]`.
template <class T>
struct Pointer {
    Elements<T> at;

    Pointer() = default;
    METHOD explicit Pointer(Address address) : at{address} {}
    METHOD explicit operator Address() const { return at.address; }
};

FN uint min(uint a, uint b) { return a < b ? a : b; }
FN uint max(uint a, uint b) { return a < b ? b : a; }
FN int min(int a, int b) { return a < b ? a : b; }
FN int max(int a, int b) { return a < b ? b : a; }
FN u64 min(u64 a, u64 b) { return a < b ? a : b; }
FN u64 max(u64 a, u64 b) { return a < b ? b : a; }

// Only GLSL has work to do here: see workarounds/lavapipe.glsl.
FN uint per_lane(uint value) { return value; }

FN Address displace(Address address, int bytes) { return address + u64(std::int64_t(bytes)); }

FN bool is_listed(Address /*address*/, u64 /*size*/, bool /*writes*/) { return true; }

FN uint load8(Address address) { return object_at<const std::uint8_t>(address); }
FN uint load16(Address address) { return object_at<const u16>(address); }
FN uint load32(Address address) { return object_at<const uint>(address); }
FN u64 load64(Address address) { return object_at<const u64>(address); }
FN uvec4 load128(Address address) { return object_at<const uvec4>(address); }
FN void store8(Address address, uint value) { object_at<std::uint8_t>(address) = std::uint8_t(value); }
FN void store8_in_row(Address address, uint value) { store8(address, value); }
FN void store16(Address address, uint value) { object_at<u16>(address) = u16(value); }
FN void store32(Address address, uint value) { object_at<uint>(address) = value; }
FN void store64(Address address, u64 value) { object_at<u64>(address) = value; }
FN void store128(Address address, uvec4 value) { object_at<uvec4>(address) = value; }

// Only GLSL has to mark the load of a word that others change atomically.
FN uint atomic_load(const uint& word) { return word; }

FN uint load_shared_relaxed(const volatile uint& word) { return word; }
FN void store_shared_relaxed(volatile uint& word, uint value) { word = value; }

// A barrier orders plain accesses in CUDA and on the simulator; only GLSL has to mark them.
FN int load8_in_group(Address address) { return object_at<const std::int8_t>(address); }
FN uint load32_in_group(Address address) { return load32(address); }
FN void store8_in_group(Address address, int value) { store8(address, uint(value)); }
FN void store32_in_group(Address address, uint value) { store32(address, value); }

}  // namespace zlane::dialect
