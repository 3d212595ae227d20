// `RangeReader`, the public face of a seeker.
#include "loader/seeking/seeker.hpp"
#include "runtime/access.hpp"
#include "runtime/try.hpp"

namespace zlane {
namespace seeking {
namespace {

Shares share_out(const Device& device, std::uint64_t budget) {
    // A GPU takes a few milliseconds for a load however little it holds.
    const std::uint64_t input = detail::Access::backend(device).is_gpu() ? 128 << 20 : 16 << 20;
    constexpr std::uint64_t cache = 64 << 20;
    if (budget == 0) return {0, cache, input};
    return {budget - budget / 2, std::min(cache, budget / 4), std::min(input, budget / 8)};
}

Result<SeekTable> table_to_use(const Readable& input, const RangeOptions& options) {
    if (input.size() && options.seek_table != SeekTableUse::ignore)
        return SeekTable::read(input, options.trailing);
    return SeekTable(input.size().value_or(UINT64_MAX));
}

}  // namespace
}  // namespace seeking

RangeReader::RangeReader() = default;
RangeReader::RangeReader(RangeReader&&) noexcept = default;
RangeReader& RangeReader::operator=(RangeReader&&) noexcept = default;
RangeReader::~RangeReader() = default;

Result<RangeReader> RangeReader::open(const Device& device, Readable input, const RangeOptions& options) try {
    const seeking::Shares shares = seeking::share_out(device, options.memory_budget);
    const auto sizes =
        loading::plan_stream(device, {.memory_budget = shares.decoding, .dictionaries = options.dictionaries},
                             "decoding, which gets half of a reader's budget,");
    ZLANE_TRY(sizes);
    auto loader = Loader::create(device, {shares.decoding});
    ZLANE_TRY(loader);
    auto table = seeking::table_to_use(input, options);
    ZLANE_TRY(table);

    RangeReader reader;
    reader.seeker_ = std::make_unique<seeking::Seeker>(
        seeking::Setting{device, std::move(input), options, shares, *std::move(table)}, *std::move(loader),
        *sizes);
    return reader;
}
ZLANE_CATCH

Result<std::size_t> RangeReader::read(std::uint64_t position, WritableBytes to) try {
    std::size_t done = 0;
    while (done < to.size) {
        const auto count = read_some(position + done, {static_cast<char*>(to.data) + done, to.size - done});
        ZLANE_TRY(count);
        if (*count == 0) break;
        done += *count;
    }
    return done;
}
ZLANE_CATCH

Result<std::size_t> RangeReader::read_some(std::uint64_t position, WritableBytes to, std::size_t needed) try {
    return seeker_->read_some(position, to, needed);
}
ZLANE_CATCH

Result<std::uint64_t> RangeReader::reach(std::uint64_t position) try { return seeker_->reach(position); }
ZLANE_CATCH

bool RangeReader::has_seek_table() const { return seeker_->setting().table.size() != 0; }
std::uint64_t RangeReader::decoded_bytes() const { return seeker_->setting().decoded_bytes; }

}  // namespace zlane
