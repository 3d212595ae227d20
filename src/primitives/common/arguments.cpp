#include "primitives/common/arguments.hpp"

#include "primitives/common/layout.hpp"
#include "runtime/scratch.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {

Status check_count(const char* name, const Count& count, std::uint64_t limit) {
    if (count.maximum > limit) {
        return {Code::invalid_argument, std::string(name) + " is " + std::to_string(count.maximum) +
                                            ", and the limit is " + std::to_string(limit)};
    }
    ZLANE_TRY(check_optional(name, count.address, 4));
    return check_optional((std::string(name) + "'s flag").c_str(), count.clamped, 4);
}

Status check_choice(const char* name, std::uint32_t value, std::initializer_list<std::uint32_t> choices) {
    std::string list;
    for (const std::uint32_t choice : choices) {
        if (choice == value) return {};
        list += list.empty() ? "" : ", ";
        list += std::to_string(choice);
    }
    return {Code::invalid_argument,
            std::string(name) + " is " + std::to_string(value) + ", and not one of " + list};
}

Status check_array(const Array& array, std::uint64_t count) {
    return count * array.element_bytes == 0 ? Status()
                                            : check_address(array.name, array.address, array.element_bytes);
}

Status check_optional(const char* name, Address address, std::uint32_t alignment) {
    return address == dialect::NULL_ADDRESS ? Status() : check_address(name, address, alignment);
}

Status check_apart(const Array& a, const Array& b, std::uint64_t count) {
    const Address start = std::max(a.address, b.address);
    if (start >= a.address + count * a.element_bytes || start >= b.address + count * b.element_bytes)
        return {};
    return {Code::invalid_argument, std::string(a.name) + " overlaps " + b.name};
}

Status check_same_or_apart(const Array& a, const Array& b, std::uint64_t count) {
    return a.address == b.address ? Status() : check_apart(a, b, count);
}

Status check_starts_outside(const Array& output, const Array& input, std::uint64_t count) {
    if (output.address - input.address >= count * input.element_bytes) return {};
    return {Code::invalid_argument, std::string(output.name) + " overlaps " + input.name};
}

std::uint64_t read_on_host(const Count& count) {
    return dialect::read_wide_count({count.address, count.clamped, count.maximum});
}

}  // namespace zlane::detail
