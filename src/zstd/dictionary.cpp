// Reading dictionaries (RFC 8878, 5), and putting them on a device as presets.
#include "zstd/dictionary.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/try.hpp"
#include "zstd/cpu/huffman_table.hpp"
#include "zstd/presets.hpp"

namespace zlane {
namespace {

using namespace dialect;

constexpr uint dictionary_magic = 0xEC30A437;
constexpr uint header_bytes = 8;
constexpr uint offsets_bytes = 12;

struct Parsed {
    Preset preset = zstd::blank_preset();
    Bytes content;
};

bool is_huffman_tree(Address description, uint size) {
    if (size == 0 || tree_description_bytes(load8(description)) > size) return false;
    zstd::FlatHuffmanTable table;
    zstd::build_huffman_table(table, description);
    return table.log != 0;
}

/// Reads what comes between the header and the content, from `at` on. Returns what is damaged, if anything.
const char* read_entropy(Bytes bytes, uint& at, Preset& preset) {
    const Address start = address_of(bytes.data);
    const uint size = uint(min(u64(bytes.size), u64(MAX_WINDOW)));
    if (!is_huffman_tree(start + at, size - at)) return "Huffman table";
    zstd::set_table(preset, HUFFMAN_TABLE, {start + at, size - at, MODE_FSE});
    at += tree_description_bytes(load8(start + at));

    for (const uint table : {OFFSET_TABLE, MATCH_LENGTH_TABLE, LITERAL_LENGTH_TABLE}) {
        const TableSource source{start + at, size - at, MODE_FSE};
        if (!skip_sequence_table(start, size, table, MODE_FSE, at)) return "FSE table";
        zstd::set_table(preset, table, source);
    }

    if (size - at < offsets_bytes) return "repeat offset";
    const uint content_size = size - at - offsets_bytes;
    for (uint* offset : {&preset.repeats.first, &preset.repeats.second, &preset.repeats.third}) {
        *offset = read_le(start + at, 4);
        if (*offset == 0 || *offset > content_size) return "repeat offset";
        at += 4;
    }
    return nullptr;
}

Result<Parsed> parse(const DictionarySource& source) {
    const Bytes bytes = source.bytes;
    Parsed parsed;
    uint at = 0;
    if (source.format != DictionaryFormat::raw && bytes.size >= header_bytes &&
        read_le(address_of(bytes.data), 4) == dictionary_magic) {
        parsed.preset.id = read_le(address_of(bytes.data) + 4, 4);
        at = header_bytes;
        if (const char* damaged = read_entropy(bytes, at, parsed.preset)) {
            return Status(Code::corrupt, "dictionary " + std::to_string(parsed.preset.id) +
                                             " is corrupt: a bad " + damaged + " at byte " +
                                             std::to_string(at));
        }
    }
    const std::size_t in_reach = std::min<std::size_t>(bytes.size - at, MAX_WINDOW);
    parsed.content = {static_cast<const char*>(bytes.data) + (bytes.size - in_reach), in_reach};
    return parsed;
}

/// In order of ID.
Result<std::vector<Parsed>> parse_all(const std::vector<DictionarySource>& sources) {
    std::vector<Parsed> all;
    for (const DictionarySource& source : sources) {
        const auto parsed = parse(source);
        ZLANE_TRY(parsed);
        all.push_back(*parsed);
    }
    const auto id_of = [](const Parsed& parsed) { return parsed.preset.id; };
    std::ranges::sort(all, {}, id_of);
    const auto twin = std::ranges::adjacent_find(all, {}, id_of);
    if (twin == all.end()) return all;
    return Status(Code::invalid_argument,
                  id_of(*twin) == 0 ? "two dictionaries have no ID, so no frame could choose between them"
                                    : "two dictionaries have the ID " + std::to_string(id_of(*twin)));
}

}  // namespace

Result<Dictionaries> Dictionaries::create(const Device& device,
                                          const std::vector<DictionarySource>& sources) try {
    if (sources.empty()) return Dictionaries();
    auto all = parse_all(sources);
    ZLANE_TRY(all);
    u64 total = 0;
    for (const Parsed& parsed : *all) total += parsed.content.size;
    auto contents = device.allocate(total);
    ZLANE_TRY(contents);

    zstd::DictionarySet set{device};
    Span room = *contents;
    for (Parsed& parsed : *all) {
        ZLANE_TRY(device.upload(room, parsed.content));
        room = room.subspan(parsed.content.size);
        parsed.preset.history.older_end = room.address;
        parsed.preset.history.dictionary_size = uint(parsed.content.size);
        set.presets.push_back(parsed.preset);
        set.ids.push_back(parsed.preset.id);
    }
    if (set.ids[0] != 0) {
        Preset for_unnamed = sources.size() == 1 ? set.presets[0] : zstd::blank_preset();
        for_unnamed.id = 0;
        set.presets.insert(set.presets.begin(), for_unnamed);
    }
    auto table = device.upload(set.presets);
    ZLANE_TRY(table);
    set.table = std::move(*table);
    set.contents = std::move(*contents);

    Dictionaries dictionaries;
    dictionaries.set_ = std::make_shared<zstd::DictionarySet>(std::move(set));
    return dictionaries;
}
ZLANE_CATCH

Result<Dictionaries> Dictionaries::create_one(const Device& device, Bytes bytes,
                                              DictionaryFormat format) try {
    return create(device, {{bytes, format}});
}
ZLANE_CATCH

std::vector<std::uint32_t> Dictionaries::ids() const try {
    return set_ ? set_->ids : std::vector<std::uint32_t>();
} catch (const std::bad_alloc&) {
    return {};
}

Result<Presets> zstd::DictionarySet::presets_on(const detail::Backend& backend,
                                                const Dictionaries& dictionaries) {
    const DictionarySet* set = of(dictionaries);
    if (!set) return Presets{};
    if (&detail::Access::backend(set->device) != &backend) {
        return Status(Code::invalid_argument,
                      "the dictionaries were created for another Device, which is " + set->device.info().id);
    }
    return Presets{set->table.address(), set->presets.size()};
}

}  // namespace zlane
