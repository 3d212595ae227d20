// Errors are values: a stable code and a message that names the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "zlane/export.hpp"

namespace zlane {

/// The numbers never change. Those below 64 describe one item of a batch or a load.
enum class Code : std::uint32_t {
    ok = 0,
    not_zstandard = 1,      ///< Where a frame should start, something else does.
    truncated = 2,          ///< The input ends inside a frame.
    corrupt = 3,            ///< A frame breaks a rule of RFC 8878.
    checksum_mismatch = 4,  ///< A frame decodes, but not to the content that its checksum describes.
    output_too_small = 5,   ///< The content is larger than the room given for it.
    dictionary_needed = 6,  ///< A frame names a dictionary that the decoder does not have.
    window_too_large = 7,   ///< A frame asks for a window above 2 GiB, or above a stream's cap.
    scratch_too_small = 8,  ///< The work exceeds the limits that sized the scratch memory.
    unreadable = 9,         ///< The system cannot open or read a file.
    not_listed = 10,        ///< On WebGPU, an item's input or output is outside its batch's `extents`.
    unfinished = 11,        ///< The item is being decoded in slices, and needs more of them.

    invalid_argument = 64,
    device_unavailable = 65,  ///< The device, its driver or a feature that zlane needs is missing.
    out_of_memory = 66,
    device_lost = 67,   ///< The device stopped working. Open it again.
    device_error = 68,  ///< Any other failure of a driver call.
    cancelled = 69,     ///< The load was cancelled, or its loader was destroyed.
};

/// The enumerator's name, such as "checksum_mismatch".
ZLANE_API const char* name_of(Code code);

/// Success, or what went wrong. Converts to true on success.
class [[nodiscard]] ZLANE_ABI Status {
public:
    Status() = default;
    Status(Code code, std::string message) : code_(code), message_(std::move(message)) {}

    explicit operator bool() const { return code_ == Code::ok; }
    [[nodiscard]] Code code() const { return code_; }
    [[nodiscard]] const std::string& message() const { return message_; }

private:
    Code code_ = Code::ok;
    std::string message_;
};

/// A value, or the failure that prevented it. Converts to true if there is a value; only then dereference it.
template <class T>
class [[nodiscard]] ZLANE_ABI Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Status failure) : status_(std::move(failure)) {}

    explicit operator bool() const { return value_.has_value(); }
    [[nodiscard]] const Status& status() const { return status_; }

    T& operator*() & { return *value_; }
    const T& operator*() const& { return *value_; }
    T&& operator*() && { return *std::move(value_); }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }

private:
    std::optional<T> value_;
    Status status_;
};

}  // namespace zlane
