// What every function of the C API does at its edge: it checks pointers and sizes, and turns failures into
// codes.
//
// Inside `guarded` a failure is thrown, so that a function's body is just its call of the C++ API.
#pragma once

#include <algorithm>
#include <span>

#include "zlane/zlane.h"
#include "zlane/zlane.hpp"

// The handles that several files share.
struct zlane_device {
    zlane::Device value;
};
struct zlane_buffer {
    zlane::Buffer value;
};
struct zlane_commands {
    zlane::Commands value;
    std::vector<zlane::StageTime> stages{};
};
struct zlane_dictionaries {
    zlane::Dictionaries value;
};
struct zlane_failures {
    explicit zlane_failures(std::vector<zlane::LoadFailure> failures) : value(std::move(failures)) {
        for (const zlane::LoadFailure& failure : value) files.push_back(failure.file.u8string());
    }

    std::vector<zlane::LoadFailure> value;
    std::vector<std::u8string> files;
};

namespace zlane::capi {

struct Failure {
    Status status;
};

/// Keeps the message of the exception that is being handled, and returns its code.
zlane_code report_exception() noexcept;

template <class Body>
zlane_code guarded(const Body& body) noexcept {
    try {
        body();
        return ZLANE_OK;
    } catch (...) {
        return report_exception();
    }
}

[[noreturn]] void refuse(const char* name, const std::string& fault);

inline void must(Status status) {
    if (!status) throw Failure{std::move(status)};
}

template <class T>
T must(Result<T> result) {
    must(result.status());
    return *std::move(result);
}

/// A struct that can grow has had one size so far. Once one has grown, its earlier sizes are to be taken too.
template <class T>
T& pointee(T* pointer, const char* name) {
    if (!pointer) refuse(name, "is null");
    if constexpr (requires { pointer->struct_size; }) {
        if (pointer->struct_size != sizeof(T)) {
            refuse(name, "has a struct_size of " + std::to_string(pointer->struct_size) +
                             ", and this library knows only " + std::to_string(sizeof(T)));
        }
    }
    return *pointer;
}

template <class Handle>
Handle*& cleared(Handle** handle, const char* name) {
    return pointee(handle, name) = nullptr;
}

template <class T>
std::span<T> elements(T* first, std::size_t count, const char* name) {
    if (!first && count != 0) refuse(name, "is null");
    return {first, count};
}

template <class Void>
HostSpan<Void> bytes(Void* first, std::size_t size, const char* name) {
    if (!first && size != 0) refuse(name, "is null");
    return {first, size};
}

template <class Enum>
Enum choice(std::uint32_t value, Enum last, const char* name) {
    if (value > static_cast<std::uint32_t>(last))
        refuse(name, "is " + std::to_string(value) + ", which means nothing");
    return static_cast<Enum>(value);
}

template <class T>
const T& element_at(const std::vector<T>& list, std::size_t index) {
    if (index >= list.size())
        refuse("index", "is " + std::to_string(index) + ", in a list of " + std::to_string(list.size()));
    return list[index];
}

template <class From, class Convert>
auto converted(std::span<From> from, const Convert& convert) {
    std::vector<decltype(convert(from[0]))> to;
    to.reserve(from.size());
    for (const From& element : from) to.push_back(convert(element));
    return to;
}

/// Writes as much of a list as fits, and returns its whole length.
template <class To, class From, class Convert = std::identity>
std::size_t give_list(std::span<To> to, const std::vector<From>& from, const Convert& convert = {}) {
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) to[i] = convert(from[i]);
    return from.size();
}

inline Span from_c(zlane_span span) { return {span.address, span.size, span.buffer, span.offset}; }
inline zlane_span to_c(Span span) { return {span.address, span.size, span.buffer, span.offset}; }
inline Count from_c(zlane_count count) {
    return Count::on_device(count.address, count.maximum, count.clamped);
}
inline ByteRange from_c(zlane_byte_range range) { return {range.start, range.stop}; }
inline Dictionaries from_c(const zlane_dictionaries* dictionaries) {
    return dictionaries ? dictionaries->value : Dictionaries();
}

inline std::optional<std::uint64_t> optional_of(std::uint64_t value) {
    return value == ZLANE_ABSENT ? std::nullopt : std::optional(value);
}

inline std::filesystem::path path_of(const char& text) { return reinterpret_cast<const char8_t*>(&text); }

/// A callback's code, with a message that says whose it is.
Status status_from(zlane_code code, const char* callback);

std::function<bool()> stopper_of(zlane_should_stop should_stop, void* user);

/// The C++ form of extents that may be null, for as long as a call lasts.
class HeldExtents {
public:
    explicit HeldExtents(const zlane_extents* extents);
    [[nodiscard]] const Extents* get() const { return extents_ ? &*extents_ : nullptr; }

private:
    std::optional<Extents> extents_;
};

}  // namespace zlane::capi

// Each names its argument in the message. A function takes its results' places first, so that it has done
// nothing by the time that one turns out to be null.
#define ZLANE_GIVEN(pointer) ::zlane::capi::pointee(pointer, #pointer)
#define ZLANE_VALUE(handle) ZLANE_GIVEN(handle).value
#define ZLANE_CLEARED(handle) ::zlane::capi::cleared(handle, #handle)
#define ZLANE_ELEMENTS(first, count) ::zlane::capi::elements(first, count, #first)
#define ZLANE_BYTES(first, size) ::zlane::capi::bytes(first, size, #first)
#define ZLANE_CHOICE(value, last) ::zlane::capi::choice(value, last, #value)
