#include "primitives/jobs.hpp"

#include <cstring>
#include <numeric>
#include <random>
#include <span>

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

void prepare_pairs(Job& job, unsigned threads) {
    job.extra.resize(4 * job.count);
    std::iota(view<u32>(job.extra).begin(), view<u32>(job.extra).end(), 0U);
    std::vector<u64> pairs(job.count);
    for (u64 i = 0; i < job.count; ++i) pairs[i] = u64{view<u32>(job.input)[i]} << 32 | i;
    sort_on_threads<u64>(pairs, threads);
    job.expected_values.resize(4 * job.count);
    for (u64 i = 0; i < job.count; ++i) {
        view<u32>(job.expected)[i] = static_cast<u32>(pairs[i] >> 32);
        view<u32>(job.expected_values)[i] = static_cast<u32>(pairs[i]);
    }
}

void prepare_compaction(Job& job) {
    job.extra.resize(job.count);
    u32 kept = 0;
    for (u64 i = 0; i < job.count; ++i) {
        job.extra[i] = job.input[4 * i] & 1;
        view<u32>(job.expected)[kept] = view<u32>(job.input)[i];
        kept += job.extra[i];
    }
    job.expected.resize(4 * u64{kept});
    job.expected_values.resize(4);
    view<u32>(job.expected_values)[0] = kept;
}

/// Shuffles the expected output into the input, by the definition.
void prepare_unshuffle(Job& job, unsigned threads) {
    const u64 item_bytes = shuffled_item_bytes(job);
    const u64 width = job.recipe.element_bytes;
    const bool by_bits = job.recipe.shuffle == Shuffle::bits;
    const u64 elements = item_bytes / width / (by_bits ? 8 : 1) * (by_bits ? 8 : 1);
    on_threads(threads, [&](u64 thread) {
        for (u64 start = thread * item_bytes; start < job.input.size(); start += threads * item_bytes) {
            std::uint8_t* shuffled = &job.input[start];
            std::fill_n(shuffled, elements * width, 0);
            for (u64 byte = 0; byte < width; ++byte) {
                for (u64 element = 0; element < elements; ++element) {
                    const unsigned value = job.expected[start + element * width + byte];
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

Job::Job(const Recipe& what, u64 elements, unsigned threads)
    : recipe(what),
      count(elements),
      input(random_bytes(count * size_of(recipe.type), recipe.skewed, threads)),
      expected(input) {
    const auto words = view<u32>(expected);
    if (recipe.primitive == Primitive::scan) {
        std::inclusive_scan(words.begin(), words.end(), words.begin());
    } else if (recipe.primitive == Primitive::fill) {
        std::fill(expected.begin(), expected.end(), fill_byte);
    } else if (recipe.primitive == Primitive::compact) {
        prepare_compaction(*this);
    } else if (recipe.primitive == Primitive::unshuffle) {
        prepare_unshuffle(*this, threads);
    } else if (recipe.values) {
        prepare_pairs(*this, threads);
    } else if (recipe.type == Type::u64) {
        sort_on_threads(view<u64>(expected), threads);
    } else {
        sort_on_threads(words, threads);
    }
}

DeviceJob::DeviceJob(const Device& owner, const Job& source)
    : device(owner),
      job(source),
      input(must(device.upload(job.input))),
      extra(must(device.upload(job.extra))),
      output(must(device.allocate(job.input.size()))),
      extra_output(must(device.allocate(job.expected_values.size()))) {}

void DeviceJob::poison() const {
    for (const Buffer* buffer : {&output, &extra_output})
        must(fill(device, {*buffer, 0xA7, 1, 0, buffer->size()}));
}

void DeviceJob::verify_copy() const { compare(device, output, job.input); }

void DeviceJob::verify() const {
    compare(device, output, job.expected);
    compare(device, extra_output, job.expected_values);
}

}  // namespace zlane::bench
