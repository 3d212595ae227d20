#include "zlane/zlane.hpp"

namespace zlane {

const char* version() { return ZLANE_VERSION; }

const char* name_of(Code code) {
    switch (code) {
        case Code::ok: return "ok";
        case Code::not_zstandard: return "not_zstandard";
        case Code::truncated: return "truncated";
        case Code::corrupt: return "corrupt";
        case Code::checksum_mismatch: return "checksum_mismatch";
        case Code::output_too_small: return "output_too_small";
        case Code::dictionary_needed: return "dictionary_needed";
        case Code::window_too_large: return "window_too_large";
        case Code::scratch_too_small: return "scratch_too_small";
        case Code::unreadable: return "unreadable";
        case Code::not_listed: return "not_listed";
        case Code::unfinished: return "unfinished";
        case Code::invalid_argument: return "invalid_argument";
        case Code::device_unavailable: return "device_unavailable";
        case Code::out_of_memory: return "out_of_memory";
        case Code::device_lost: return "device_lost";
        case Code::device_error: return "device_error";
        case Code::cancelled: return "cancelled";
    }
    return "unknown";
}

}  // namespace zlane
