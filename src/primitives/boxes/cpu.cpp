#include "primitives/boxes/cpu.hpp"

#include <algorithm>
#include <cstring>

namespace zlane::dialect {
namespace {

/// Rows that are evenly spaced: some of those along the last outer axis.
struct RowRun {
    RowStart start;
    Axis axis;
    std::size_t bytes;  ///< In each row.
};

/// Calls `copy(to, from)` for each row.
template <class Copy>
void for_rows(RowRun run, const Copy& copy) {
    for (uint row = 0; row < run.axis.count; ++row) {
        copy(&object_at<char>(run.start.target + row * run.axis.target_stride),
             run.start.source + row * run.axis.source_stride);
    }
}

/// A transpose has rows of one element, and a copy whose size the compiler knows is one instruction.
template <std::size_t bytes>
void copy_short_rows(const RowRun& run) {
    for_rows(run, [](char* to, Address from) { std::memcpy(to, &object_at<const char>(from), bytes); });
}

void copy_rows(const RowRun& run) {
    switch (run.bytes) {
        case 1: return copy_short_rows<1>(run);
        case 2: return copy_short_rows<2>(run);
        case 4: return copy_short_rows<4>(run);
        case 8: return copy_short_rows<8>(run);
        default:
            for_rows(run, [&](char* to, Address from) {
                std::memcpy(to, &object_at<const char>(from), run.bytes);
            });
    }
}

template <std::size_t swap_bytes>
void swap_rows(const RowRun& run) {
    for_rows(run, [bytes = run.bytes](char* __restrict to, Address from) {
        const char* __restrict source = &object_at<const char>(from);
        for (std::size_t at = 0; at < bytes; at += swap_bytes) {
            for (std::size_t i = 0; i < swap_bytes; ++i) to[at + i] = source[at + swap_bytes - 1 - i];
        }
    });
}

void fill_rows(const RowRun& run, const BoxArgs& batch) {
    for_rows(run, [&](char* to, Address /*from*/) {
        if (batch.fill == NULL_ADDRESS) return void(std::memset(to, 0, run.bytes));
        std::memcpy(to, &object_at<const char>(batch.fill), batch.element_bytes);
        for (std::size_t done = batch.element_bytes; done < run.bytes; done *= 2)
            std::memcpy(to + done, to, std::min(done, run.bytes - done));
    });
}

void write_rows(const RowRun& run, const BoxArgs& batch, bool fills) {
    if (fills) return fill_rows(run, batch);
    switch (batch.swap_bytes) {
        case 2: return swap_rows<2>(run);
        case 4: return swap_rows<4>(run);
        case 8: return swap_rows<8>(run);
        case 16: return swap_rows<16>(run);
        default: return copy_rows(run);
    }
}

}  // namespace

void copy_box_on_cpu(const BoxArgs& batch, uint box, uint share) {
    const Rows rows = rows_of(batch, box);
    if (rows.bytes == 0) return;
    const bool fills = rows.source == NULL_ADDRESS;
    const auto bound = [&](uint whole, uint part) { return uint(u64(whole) * part / batch.shares_per_box); };
    if (rows.outer_axes == 0) {  // The one row is shared out by its elements.
        const u64 start = u64(bound(rows.bytes / batch.element_bytes, share)) * batch.element_bytes;
        const u64 stop = u64(bound(rows.bytes / batch.element_bytes, share + 1)) * batch.element_bytes;
        if (start != stop)
            write_rows({{rows.source + start, rows.target + start}, {1, 0, 0}, stop - start}, batch, fills);
        return;
    }
    const Axis last = load_axis(rows.axes, rows.outer_axes - 1);
    for (uint row = bound(rows.count, share), end = bound(rows.count, share + 1); row < end;) {
        const uint count = std::min(last.count - row % last.count, end - row);
        write_rows({start_of(rows, row), {count, last.source_stride, last.target_stride}, rows.bytes}, batch,
                   fills);
        row += count;
    }
}

}  // namespace zlane::dialect
