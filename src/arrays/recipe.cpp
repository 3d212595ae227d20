#include "arrays/recipe.hpp"

#include <algorithm>
#include <array>

#include "arrays/checksums.hpp"
#include "primitives/unshuffle/check.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace arrays {
namespace {

using Kind = Filter::Kind;

/// The kinds of filter, in the order in which a format may have them.
enum class Role { shuffle, compressor, checksum };

Role role_of(Kind kind) {
    if (kind == Kind::shuffle || kind == Kind::bitshuffle) return Role::shuffle;
    return kind == Kind::crc32c || kind == Kind::fletcher32 ? Role::checksum : Role::compressor;
}

std::string filter_name(Kind kind) {
    constexpr std::array names{"shuffle",         "bitshuffle", "zstd",      "blosc",
                               "bitshuffle-zstd", "crc32c",     "fletcher32"};
    return names[std::size_t(kind)];
}

Status check_filter(const Filter& filter, std::uint64_t content_bytes) {
    if (filter.kind > Kind::fletcher32) return {Code::invalid_argument, "Filter::kind is not a Filter::Kind"};
    ZLANE_TRY(detail::check_element_bytes("Filter", filter.element_bytes));
    if (filter.block_elements % 8 != 0) {
        return {Code::invalid_argument, "Filter::block_elements is " + std::to_string(filter.block_elements) +
                                            ", and must be a multiple of 8"};
    }
    const bool is_bitshuffle = filter.kind == Kind::bitshuffle || filter.kind == Kind::bitshuffle_zstd;
    if (!is_bitshuffle || content_bytes % filter.element_bytes == 0) return {};
    return {Code::invalid_argument, "the bitshuffle filter's elements of " +
                                        std::to_string(filter.element_bytes) +
                                        " bytes do not divide a chunk of " + std::to_string(content_bytes)};
}

/// Verifies the checksum at the end of `stored`, and returns the bytes before it.
Result<StoredBytes> strip_checksum(Kind kind, StoredBytes stored) {
    if (stored.size() < 4)
        return Status(Code::truncated, "truncated: it has no room for its " + filter_name(kind));
    const StoredBytes covered = stored.first(stored.size() - 4);
    const std::uint32_t stated = little_endian_word(stored, covered.size());
    if (stated == (kind == Kind::crc32c ? crc32c(covered) : fletcher32(covered))) return covered;
    return Status(Code::checksum_mismatch, "checksum mismatch: its " + filter_name(kind) + " is wrong");
}

Result<Recipe> read_compressed(const Filter& filter, StoredBytes stored, std::uint32_t content_bytes) {
    if (filter.kind == Kind::blosc) return read_blosc(stored, content_bytes);
    if (filter.kind == Kind::bitshuffle_zstd)
        return read_bitshuffle_zstd(stored, content_bytes, filter.element_bytes);
    return Recipe{{{0, std::uint32_t(stored.size()), content_bytes}}};
}

}  // namespace

Status check_stored_size(std::uint64_t stored_bytes, std::uint64_t content_bytes) {
    // The worst that a writer does is the bitshuffle filter with blocks of 8 bytes, which grow to 21.
    const std::uint64_t limit = std::min(3 * content_bytes + (1 << 20), max_chunk_bytes);
    if (stored_bytes <= limit) return {};
    return {Code::corrupt, "it is stored in " + std::to_string(stored_bytes) +
                               " bytes, and the limit for content of " + std::to_string(content_bytes) +
                               " is " + std::to_string(limit)};
}

Status wrong_content_size(std::uint64_t found, std::uint64_t expected) {
    const std::string bytes = "the " + std::to_string(expected) + " bytes that the array's metadata ";
    if (found > expected) return {Code::output_too_small, "it decodes to more than " + bytes + "allows"};
    return {Code::truncated,
            "truncated: it decodes to " + std::to_string(found) + " of " + bytes + "calls for"};
}

Result<Recipe> read_recipe(const ChunkFormat& format, StoredBytes stored, std::uint64_t skipped_filters) {
    ZLANE_TRY(check_stored_size(stored.size(), format.content_bytes));
    const auto content_bytes = std::uint32_t(format.content_bytes);
    Recipe recipe;
    for (std::size_t index = format.filters.size(); index-- != 0;) {
        const Filter& filter = format.filters[index];
        if ((skipped_filters >> index & 1) != 0) continue;
        if (role_of(filter.kind) == Role::checksum) {
            const auto covered = strip_checksum(filter.kind, stored);
            ZLANE_TRY(covered);
            stored = *covered;
        } else if (role_of(filter.kind) == Role::compressor) {
            auto read = read_compressed(filter, stored, content_bytes);
            ZLANE_TRY(read);
            recipe = *std::move(read);
        } else if (filter.kind == Kind::bitshuffle) {
            recipe.layers.push_back(
                bitshuffle_layer(content_bytes, filter.element_bytes, filter.block_elements));
        } else if (filter.element_bytes != 1) {
            recipe.layers.push_back({filter.element_bytes, {{content_bytes, Shuffle::bytes}}});
        }
    }
    // If no compressor has given it parts, the stored bytes are the content.
    if (!recipe.parts.empty()) return recipe;
    if (stored.size() != content_bytes) return wrong_content_size(stored.size(), content_bytes);
    recipe.parts = {{0, content_bytes, content_bytes, false}};
    return recipe;
}

}  // namespace arrays

Status check(const ChunkFormat& format) try {
    using namespace arrays;
    if (format.content_bytes == 0 || format.content_bytes > max_chunk_bytes) {
        return {Code::invalid_argument, "a chunk has " + std::to_string(format.content_bytes) +
                                            " bytes, and must have from 1 to " +
                                            std::to_string(max_chunk_bytes)};
    }
    constexpr std::size_t most_filters = 32;  // As in HDF5.
    if (format.filters.size() > most_filters) {
        return {Code::invalid_argument, "there are " + std::to_string(format.filters.size()) +
                                            " filters, and the limit is " + std::to_string(most_filters)};
    }
    for (const Filter& filter : format.filters) ZLANE_TRY(check_filter(filter, format.content_bytes));
    const auto wrong =
        std::ranges::adjacent_find(format.filters, [](const Filter& earlier, const Filter& later) {
            const Role role = role_of(earlier.kind);
            return role_of(later.kind) < role || (role_of(later.kind) == role && role == Role::compressor);
        });
    if (wrong == format.filters.end()) return {};
    return {Code::invalid_argument, "zlane cannot decode " + filter_name(wrong[1].kind) + " applied after " +
                                        filter_name(wrong[0].kind) +
                                        ": it takes shuffles, then one compressor, then checksums"};
}
ZLANE_CATCH

}  // namespace zlane
