// The dialect's Address as a class. GPUs take it as a plain 64-bit number, since GLSL has no operators for a
// struct. Every kernel is also compiled for the simulator, so this is where mixing the two up is an error.
#pragma once

#include <compare>
#include <cstdint>

namespace zlane::dialect {

class Address {
public:
    Address() = default;
    constexpr explicit Address(std::uint64_t bits) : bits_(bits) {}

    constexpr explicit operator std::uint64_t() const { return bits_; }
    /// The low bits, which tell the alignment.
    constexpr explicit operator std::uint32_t() const { return static_cast<std::uint32_t>(bits_); }

    constexpr Address operator+(std::uint64_t bytes) const { return Address(bits_ + bytes); }
    constexpr Address operator-(std::uint64_t bytes) const { return Address(bits_ - bytes); }
    constexpr std::uint64_t operator-(Address earlier) const { return bits_ - earlier.bits_; }
    constexpr Address& operator+=(std::uint64_t bytes) { return *this = *this + bytes; }
    constexpr Address& operator++() { return *this += 1; }

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 objects to the 0 in the generated comparison.
    constexpr auto operator<=>(const Address&) const = default;

private:
    std::uint64_t bits_;
};

}  // namespace zlane::dialect
