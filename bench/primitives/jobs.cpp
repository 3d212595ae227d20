#include "primitives/jobs.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <random>
#include <span>
#include <tuple>

namespace zlane::bench {
namespace {

using Data = std::vector<std::uint8_t>;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class T>
std::span<T> view(Data& bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Data random_bytes(u64 size, bool skewed, unsigned threads) {
    constexpr u64 parts = 64;  // Seeded apart, so the bytes do not depend on the threads.
    Data bytes(size);
    const auto words = view<u64>(bytes);
    on_threads(threads, [&](unsigned thread) {
        for (u64 part = thread; part < parts; part += threads) {
            std::mt19937_64 random(part);
            for (u64 i = words.size() * part / parts; i < words.size() * (part + 1) / parts; ++i) {
                words[i] = random();
                for (int more = 0; skewed && more < 3; ++more) words[i] &= random();
            }
        }
    });
    return bytes;
}

/// std::sort on each thread, then std::inplace_merge.
template <class T>
void sort_on_threads(std::span<T> values, unsigned threads) {
    const auto at = [&](u64 part) {
        return values.data() + values.size() * std::min<u64>(part, threads) / threads;
    };
    on_threads(threads, [&](u64 part) { std::sort(at(part), at(part + 1)); });
    for (u64 width = 1; width < threads; width *= 2) {
        on_threads(threads, [&](u64 part) {
            if (part % (2 * width) == 0) std::inplace_merge(at(part), at(part + width), at(part + 2 * width));
        });
    }
}

/// Turns random bits into floats that every sort orders alike: no NaN, and no negative zero.
template <class Bits>
void make_plain_floats(std::span<Bits> floats, Bits infinity) {
    constexpr auto sign = Bits(Bits{1} << (8 * sizeof(Bits) - 1));
    for (Bits& bits : floats)
        bits = bits == sign ? 0 : (bits & infinity) == infinity ? Bits(bits ^ sign >> 1) : bits;
}

std::vector<u32> offsets_of(const Recipe& recipe, u64 count) {
    std::mt19937 random(1);
    std::vector<u32> offsets{0};
    while (offsets.back() < count) {
        const u32 most = recipe.length >> random() % u32(std::bit_width(recipe.length));
        const u64 length = recipe.segments ? most - random() % ((most + 1) / 2) : recipe.length;
        offsets.push_back(u32(std::min(offsets.back() + length, count)));
    }
    return offsets;
}

/// For keys of up to 32 bits, which fit one number with their index.
template <class Bits>
void prepare_sort(Job& job, unsigned threads) {
    const Recipe& recipe = job.recipe;
    const auto keys = view<Bits>(job.inputs[0]);
    const bool is_float = recipe.type == Type::f32 || recipe.type == Type::f16;
    constexpr auto sign = Bits(Bits{1} << (8 * sizeof(Bits) - 1));
    std::vector<u64> pairs(job.count);
    for (u64 i = 0; i < job.count; ++i)
        pairs[i] = u64{Bits(!is_float ? keys[i] : keys[i] >= sign ? ~keys[i] : keys[i] | sign)} << 32 | i;
    if (recipe.length == 0) {
        sort_on_threads<u64>(pairs, threads);
    } else {
        const std::vector<u32> offsets = offsets_of(recipe, job.count);
        job.inputs[2].resize(4 * offsets.size());
        std::ranges::copy(offsets, view<u32>(job.inputs[2]).begin());
        on_threads(threads, [&](u64 thread) {
            for (u64 i = job.segment_count() * thread / threads;
                 i < job.segment_count() * (thread + 1) / threads; ++i)
                std::sort(pairs.data() + offsets[i], pairs.data() + offsets[i + 1]);
        });
    }
    if (recipe.payload != Payload::none) {
        job.inputs[1].resize(4 * job.count);
        std::iota(view<u32>(job.inputs[1]).begin(), view<u32>(job.inputs[1]).end(), 0U);
        job.expected[1].resize(4 * job.count);
    }
    on_threads(threads, [&](u64 thread) {
        for (u64 i = job.count * thread / threads; i < job.count * (thread + 1) / threads; ++i) {
            view<Bits>(job.expected[0])[i] = keys[u32(pairs[i])];
            if (recipe.payload != Payload::none) view<u32>(job.expected[1])[i] = u32(pairs[i]);
        }
    });
}

void prepare_wide_sort(Job& job, unsigned threads) {
    const auto keys = view<u64>(job.expected[0]);
    if (job.recipe.payload == Payload::none) return sort_on_threads(keys, threads);
    std::vector<std::pair<u64, u32>> pairs(job.count);
    for (u64 i = 0; i < job.count; ++i) pairs[i] = {keys[i], u32(i)};
    sort_on_threads(std::span(pairs), threads);
    job.inputs[1].resize(4 * job.count);
    job.expected[1].resize(4 * job.count);
    for (u64 i = 0; i < job.count; ++i) {
        view<u32>(job.inputs[1])[i] = u32(i);
        std::tie(keys[i], view<u32>(job.expected[1])[i]) = pairs[i];
    }
}

/// Sums are of u32, and maxima of f32. A reduction's result is the last of the scan's.
void prepare_scan(Job& job) {
    const auto words = view<u32>(job.expected[0]);
    const auto floats = view<float>(job.expected[0]);
    if (job.recipe.op == Operator::sum) std::inclusive_scan(words.begin(), words.end(), words.begin());
    if (job.recipe.op == Operator::max)
        std::inclusive_scan(floats.begin(), floats.end(), floats.begin(), std::ranges::max);
    if (job.recipe.primitive == Primitive::reduce)
        job.expected[0] = Data(job.expected[0].end() - 4, job.expected[0].end());
}

void expect_count(Job& job, u64 count) {
    job.expected[3].resize(4);
    view<u32>(job.expected[3])[0] = u32(count);
}

/// Half of the items are kept.
void prepare_compaction(Job& job, unsigned threads) {
    const Data chances = job.inputs[0];
    const auto is_kept = [&](u64 i) { return chances[4 * i] & 1U; };
    Data& flags = job.inputs[3];
    flags.resize(job.recipe.bit_flags ? (job.count + 7) / 8 : job.count);
    for (u64 i = 0; i < job.count; ++i)
        flags[job.recipe.bit_flags ? i / 8 : i] |=
            std::uint8_t(is_kept(i) << (job.recipe.bit_flags ? i % 8 : 0));
    for (std::size_t array = 0; array < job.recipe.item_bytes.size(); ++array) {
        const u64 bytes = job.recipe.item_bytes[array];
        if (bytes == 0) break;
        job.inputs[array] = random_bytes(job.count * bytes, array == 1, threads);
        job.expected[array].resize(job.count * bytes);
        u64 kept = 0;
        for (u64 i = 0; i < job.count; kept += is_kept(i++))
            std::memcpy(&job.expected[array][kept * bytes], &job.inputs[array][i * bytes], bytes);
        job.expected[array].resize(kept * bytes);
        expect_count(job, kept);
    }
}

/// The keys count up, each time with a chance of one in the mean length.
void prepare_runs(Job& job) {
    std::vector<u32> lengths;
    for (u32& key : view<u32>(job.inputs[0])) {
        if (lengths.empty() || key % job.recipe.length == 0) lengths.push_back(0);
        key = u32(lengths.size());
        ++lengths.back();
    }
    for (const std::size_t output : {0U, 1U}) job.expected[output].resize(4 * lengths.size());
    std::iota(view<u32>(job.expected[0]).begin(), view<u32>(job.expected[0]).end(), 1U);
    std::ranges::copy(lengths, view<u32>(job.expected[1]).begin());
    expect_count(job, lengths.size());
}

/// Shuffles the expected output into the input, by the definition.
void prepare_unshuffle(Job& job, unsigned threads) {
    const u64 item_bytes = shuffled_item_bytes(job);
    const u64 width = job.recipe.element_bytes;
    const bool by_bits = job.recipe.shuffle == Shuffle::bits;
    const u64 elements = item_bytes / width / (by_bits ? 8 : 1) * (by_bits ? 8 : 1);
    on_threads(threads, [&](u64 thread) {
        for (u64 start = thread * item_bytes; start < job.inputs[0].size(); start += threads * item_bytes) {
            std::uint8_t* shuffled = &job.inputs[0][start];
            std::fill_n(shuffled, elements * width, 0);
            for (u64 byte = 0; byte < width; ++byte) {
                for (u64 element = 0; element < elements; ++element) {
                    const unsigned value = job.expected[0][start + element * width + byte];
                    if (!by_bits) shuffled[byte * elements + element] = std::uint8_t(value);
                    for (u64 bit = 0; by_bits && bit < 8; ++bit) {
                        shuffled[((byte * 8 + bit) * elements + element) / 8] |=
                            std::uint8_t((value >> bit & 1) << element % 8);
                    }
                }
            }
        }
    });
}

void compare(const Device& device, const Buffer& buffer, const Data& expected) {
    Data piece;
    for (u64 at = 0; at < expected.size(); at += piece.size()) {
        piece.resize(std::min<u64>(16 << 20, expected.size() - at));
        must(device.download(piece, buffer.span().subspan(at)));
        if (std::memcmp(piece.data(), &expected[at], piece.size()) != 0)
            throw std::runtime_error("wrong output");
    }
}

}  // namespace

Job::Job(const Recipe& what, u64 elements, unsigned threads) : recipe(what), count(elements) {
    inputs[0] = random_bytes(count * size_of(recipe.type), recipe.skewed, threads);
    if (recipe.type == Type::f32) make_plain_floats(view<u32>(inputs[0]), 0x7F80'0000U);
    if (recipe.type == Type::f16) make_plain_floats(view<std::uint16_t>(inputs[0]), std::uint16_t{0x7C00});
    if (recipe.below_65536) {
        for (u32& key : view<u32>(inputs[0])) key %= 65536;
    }
    expected[0] = inputs[0];
    if (recipe.primitive == Primitive::scan || recipe.primitive == Primitive::reduce) {
        prepare_scan(*this);
    } else if (recipe.primitive == Primitive::fill) {
        std::ranges::fill(expected[0], fill_byte);
    } else if (recipe.primitive == Primitive::compact) {
        prepare_compaction(*this, threads);
    } else if (recipe.primitive == Primitive::runs) {
        prepare_runs(*this);
    } else if (recipe.primitive == Primitive::unshuffle) {
        prepare_unshuffle(*this, threads);
    } else if (recipe.type == Type::u64) {
        prepare_wide_sort(*this, threads);
    } else {
        (size_of(recipe.type) == 2 ? prepare_sort<std::uint16_t> : prepare_sort<u32>)(*this, threads);
    }
}

DeviceJob::DeviceJob(const Device& owner, const Job& source) : device(owner), job(source) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i] = must(device.upload(job.inputs[i]));
        outputs[i] = must(device.allocate(job.expected[i].size()));
    }
}

void DeviceJob::poison() const {
    for (const Buffer& buffer : outputs) must(fill(device, {buffer, 0xA7, 1, 0, buffer.size()}));
}

void DeviceJob::verify_copy() const { compare(device, outputs[0], job.inputs[0]); }

void DeviceJob::verify() const {
    for (std::size_t i = 0; i < outputs.size(); ++i) compare(device, outputs[i], job.expected[i]);
}

}  // namespace zlane::bench
