#include "capi/boundary.hpp"

#include <array>
#include <cstdio>

namespace zlane::capi {
namespace {

thread_local std::array<char, 2048> last_message{};  // Not a string, which could fail for lack of memory.

zlane_code note_failure(Code code, const char* message) {
    std::snprintf(last_message.data(), last_message.size(), "%s", message);
    return static_cast<zlane_code>(code);
}

}  // namespace

zlane_code report_exception() noexcept {
    try {
        throw;
    } catch (const Failure& failure) {
        return note_failure(failure.status.code(), failure.status.message().c_str());
    } catch (const std::bad_alloc&) {
        return note_failure(Code::out_of_memory, "out of memory");
    } catch (const std::exception& error) {  // Such as a count that no vector can have.
        return note_failure(Code::invalid_argument, error.what());
    } catch (...) {
        return note_failure(Code::invalid_argument, "a callback threw an exception");
    }
}

void refuse(const char* name, const std::string& fault) {
    throw Failure{{Code::invalid_argument, name + (" " + fault)}};
}

Status status_from(zlane_code code, const char* callback) {
    if (code == ZLANE_OK) return {};
    return {Code(code), std::string("the callback ") + callback + " returned " + name_of(Code(code))};
}

std::function<bool()> stopper_of(zlane_should_stop should_stop, void* user) {
    if (!should_stop) return {};
    return [=] { return should_stop(user) != 0; };
}

HeldExtents::HeldExtents(const zlane_extents* extents) {
    if (!extents) return;
    const auto span_of = [](zlane_span span) { return from_c(span); };
    extents_ = Extents{converted(ZLANE_ELEMENTS(extents->inputs, extents->input_count), span_of),
                       converted(ZLANE_ELEMENTS(extents->outputs, extents->output_count), span_of)};
}

}  // namespace zlane::capi

const char* zlane_version() { return zlane::version(); }
const char* zlane_code_name(zlane_code code) { return zlane::name_of(zlane::Code(code)); }
const char* zlane_last_error() { return zlane::capi::last_message.data(); }
