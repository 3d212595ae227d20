// An item's result in words.
#include <new>

#include "zlane/decode.hpp"

namespace zlane {

Status to_status(const ItemResult& result) try {
    if (result.status == Code::ok) return {};
    const auto because = [&](const std::string& cause) { return Status(result.status, cause); };
    const std::string at = " at byte " + std::to_string(result.position);
    switch (result.status) {
        case Code::not_zstandard: return because("not Zstandard data: no frame starts" + at);
        case Code::truncated: return because("truncated: the input ends inside the header or block" + at);
        case Code::corrupt: return because("corrupt: damage in the header or block" + at);
        case Code::checksum_mismatch: return because("the content does not match the checksum" + at);
        case Code::output_too_small:
            return because("the content has " + std::to_string(result.size) +
                           " bytes, more than the output takes");
        case Code::dictionary_needed:
            return because("the frame" + at + " needs dictionary " + std::to_string(result.detail) +
                           ", which was not given");
        case Code::window_too_large: return because("the frame" + at + " asks for a window above 2 GiB");
        case Code::scratch_too_small:
            if (result.detail == 0)
                return because("the batch's limits are too small to reach this item's end");
            return because("the batch's limits are too small: up to this item it has " +
                           std::to_string(result.detail) + " blocks, and at least " +
                           std::to_string(result.size) + " bytes of literals and sequences");
        case Code::not_listed: return because("the item's input or output is outside the batch's extents");
        case Code::unfinished: return because("more slices are needed: the next starts" + at);
        default: return because(name_of(result.status));
    }
} catch (const std::bad_alloc&) {
    return {result.status, {}};
}

}  // namespace zlane
