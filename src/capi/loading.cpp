// zlane/c/loading.h.
#include "capi/boundary.hpp"

using namespace zlane;
using namespace zlane::capi;

struct zlane_loader {
    Loader value;
};
struct zlane_ticket {
    Ticket value;
};
struct zlane_loaded {
    Loaded value;
    zlane_failures failures{value.failures};
};
struct zlane_asset_loader {
    AssetLoader value;
    std::vector<FinishedAsset> finished{};
    std::vector<zlane_finished_asset> described{};
};

namespace {

Source source_of(const zlane_source& source) {
    switch (ZLANE_CHOICE(source.kind, ZLANE_SOURCE_FILE)) {
        case ZLANE_SOURCE_HOST: return Source::host(ZLANE_BYTES(source.data, source.size));
        case ZLANE_SOURCE_DEVICE: return Source::device(from_c(source.span));
        default: return Source::file(path_of(ZLANE_GIVEN(source.path)), from_c(source.range));
    }
}

Destination destination_of(const zlane_destination& destination) {
    switch (ZLANE_CHOICE(destination.kind, ZLANE_DESTINATION_NOWHERE)) {
        case ZLANE_DESTINATION_POOLED:
            return Destination::pooled(ZLANE_CHOICE(destination.memory, Memory::host));
        case ZLANE_DESTINATION_DEVICE: return Destination::device(from_c(destination.span));
        case ZLANE_DESTINATION_HOST:
            return Destination::host(ZLANE_BYTES(destination.data, destination.size));
        default: return Destination::nowhere();
    }
}

Load load_of(const zlane_load& load) {
    Load made{
        .sources = converted(ZLANE_ELEMENTS(load.sources, load.source_count), source_of),
        .destination = destination_of(load.destination),
        .alignment = load.alignment,
        .destinations = converted(ZLANE_ELEMENTS(load.destinations, load.destination_count), destination_of),
        .verify_checksums = load.verify_checksums != 0,
        .max_output_bytes = load.max_output_bytes,
        .max_window_bytes = load.max_window_bytes,
        .dictionaries = from_c(load.dictionaries),
        .expected_bytes = load.expected_bytes,
        .shuffle = Shuffle(load.shuffle),
        .element_bytes = load.element_bytes};
    if (load.ranges || load.range_count != 0)
        made.ranges = converted(ZLANE_ELEMENTS(load.ranges, load.range_count),
                                [](zlane_byte_range range) { return from_c(range); });
    if (load.wait_for)
        made.wait_for = [wait = load.wait_for, user = load.user] {
            return status_from(wait(user), "wait_for");
        };
    return made;
}

Asset asset_of(const zlane_asset& asset) {
    return {source_of(asset.source), from_c(asset.destination), asset.priority, Shuffle(asset.shuffle),
            asset.element_bytes};
}

AssetLoaderOptions options_of(const zlane_asset_loader_options& options) {
    return {options.scratch_bytes, options.staging_bytes, options.verify_checksums != 0,
            from_c(options.dictionaries)};
}

zlane_finished_asset describe_asset(const FinishedAsset& asset) {
    return {asset.id, asset.size, static_cast<zlane_code>(asset.status.code()), 0,
            asset.status.message().c_str()};
}

}  // namespace

zlane_source zlane_source_host(const void* data, size_t size) {
    return {ZLANE_SOURCE_HOST, 0, data, size, {}, nullptr, {}};
}

zlane_source zlane_source_file(const char* path) {
    return {ZLANE_SOURCE_FILE, 0, nullptr, 0, {}, path, {0, UINT64_MAX}};
}

zlane_code zlane_failures_count(const zlane_failures* failures, size_t* count) {
    return guarded([&] { ZLANE_GIVEN(count) = ZLANE_VALUE(failures).size(); });
}

zlane_code zlane_failures_get(const zlane_failures* failures, size_t index, zlane_failure* failure) {
    return guarded([&] {
        auto& failure_out = ZLANE_GIVEN(failure);
        const LoadFailure& found = element_at(ZLANE_VALUE(failures), index);
        failure_out = {sizeof(zlane_failure),
                       found.item,
                       static_cast<zlane_code>(found.cause.code()),
                       found.system_error,
                       found.least_content,
                       found.cause.message().c_str(),
                       reinterpret_cast<const char*>(failures->files[index].c_str())};
    });
}

void zlane_failures_destroy(zlane_failures* failures) { delete failures; }

zlane_code zlane_loaded_get_info(const zlane_loaded* loaded, zlane_loaded_info* info) {
    return guarded([&] {
        const Loaded& all = ZLANE_VALUE(loaded);
        ZLANE_GIVEN(info) = {sizeof(zlane_loaded_info), all.sizes.size(), all.offsets.data(),
                             all.sizes.data(), &loaded->failures};
    });
}

zlane_code zlane_loaded_status(const zlane_loaded* loaded) {
    return guarded([&] { must(ZLANE_VALUE(loaded).status()); });
}

zlane_code zlane_loaded_take_content(zlane_loaded* loaded, zlane_buffer** content) {
    return guarded([&] {
        auto& content_out = ZLANE_CLEARED(content);
        content_out = new zlane_buffer{std::move(ZLANE_VALUE(loaded).content)};
    });
}

void zlane_loaded_destroy(zlane_loaded* loaded) { delete loaded; }

zlane_code zlane_ticket_wait(const zlane_ticket* ticket, uint64_t milliseconds, uint32_t* done) {
    return guarded([&] {
        auto& done_out = ZLANE_GIVEN(done);
        if (milliseconds == UINT64_MAX) ZLANE_VALUE(ticket).wait();
        done_out = ZLANE_VALUE(ticket).wait_for(
            std::chrono::milliseconds(std::min<uint64_t>(milliseconds, INT64_MAX)));
    });
}

zlane_code zlane_ticket_progress(const zlane_ticket* ticket, uint64_t* input_bytes, uint64_t* content_bytes) {
    return guarded([&] {
        const LoadProgress progress = ZLANE_VALUE(ticket).progress();
        ZLANE_GIVEN(input_bytes) = progress.input_bytes;
        ZLANE_GIVEN(content_bytes) = progress.content_bytes;
    });
}

zlane_code zlane_ticket_cancel(zlane_ticket* ticket) {
    return guarded([&] { ZLANE_VALUE(ticket).cancel(); });
}

zlane_code zlane_ticket_take(zlane_ticket* ticket, zlane_loaded** loaded) {
    return guarded([&] {
        auto& loaded_out = ZLANE_CLEARED(loaded);
        loaded_out = new zlane_loaded{must(ZLANE_VALUE(ticket).take())};
    });
}

void zlane_ticket_destroy(zlane_ticket* ticket) { delete ticket; }

zlane_code zlane_loader_create(const zlane_device* device, const zlane_loader_options* options,
                               zlane_loader** loader) {
    return guarded([&] {
        auto& loader_out = ZLANE_CLEARED(loader);
        loader_out =
            new zlane_loader{must(Loader::create(ZLANE_VALUE(device), {ZLANE_GIVEN(options).memory_budget}))};
    });
}

zlane_code zlane_loader_submit(zlane_loader* loader, const zlane_load* load, zlane_ticket** ticket) {
    return guarded([&] {
        auto& ticket_out = ZLANE_CLEARED(ticket);
        ticket_out = new zlane_ticket{ZLANE_VALUE(loader).submit(load_of(ZLANE_GIVEN(load)))};
    });
}

zlane_code zlane_loader_run(const zlane_loader* loader, const zlane_load* load, zlane_should_stop should_stop,
                            void* user, zlane_loaded** loaded) {
    return guarded([&] {
        auto& loaded_out = ZLANE_CLEARED(loaded);
        loaded_out = new zlane_loaded{
            must(ZLANE_VALUE(loader).run(load_of(ZLANE_GIVEN(load)), stopper_of(should_stop, user)))};
    });
}

void zlane_loader_destroy(zlane_loader* loader) { delete loader; }

zlane_code zlane_asset_loader_create(const zlane_device* device, const zlane_asset_loader_options* options,
                                     zlane_asset_loader** loader) {
    return guarded([&] {
        auto& loader_out = ZLANE_CLEARED(loader);
        loader_out = new zlane_asset_loader{
            must(AssetLoader::create(ZLANE_VALUE(device), options_of(ZLANE_GIVEN(options))))};
    });
}

zlane_code zlane_asset_loader_submit(zlane_asset_loader* loader, const zlane_asset* asset, uint64_t* id) {
    return guarded([&] {
        auto& id_out = ZLANE_GIVEN(id);
        id_out = must(ZLANE_VALUE(loader).submit(asset_of(ZLANE_GIVEN(asset))));
    });
}

zlane_code zlane_asset_loader_cancel(zlane_asset_loader* loader, uint64_t id, uint32_t* cancelled) {
    return guarded([&] {
        auto& cancelled_out = ZLANE_GIVEN(cancelled);
        cancelled_out = ZLANE_VALUE(loader).cancel(id);
    });
}

zlane_code zlane_asset_loader_record(zlane_asset_loader* loader, zlane_commands* commands,
                                     const zlane_frame_budget* budget, zlane_asset_work* work) {
    return guarded([&] {
        auto& work_out = ZLANE_GIVEN(work);
        const zlane_frame_budget& given = ZLANE_GIVEN(budget);
        const AssetWork recorded =
            must(ZLANE_VALUE(loader).record(ZLANE_VALUE(commands), {given.seconds, given.content_bytes}));
        work_out = {recorded.number, recorded.content_bytes, recorded.expected_seconds};
    });
}

zlane_code zlane_asset_loader_finish(zlane_asset_loader* loader, const zlane_asset_work* work, double seconds,
                                     const zlane_finished_asset** assets, size_t* count) {
    return guarded([&] {
        auto& assets_out = ZLANE_GIVEN(assets);
        auto& count_out = ZLANE_GIVEN(count);
        zlane_asset_loader& owner = ZLANE_GIVEN(loader);
        owner.finished = must(owner.value.finish({ZLANE_GIVEN(work).number}, seconds));
        owner.described = converted(std::span(owner.finished), describe_asset);
        assets_out = owner.described.data();
        count_out = owner.described.size();
    });
}

zlane_code zlane_asset_loader_wait_for_reading(const zlane_asset_loader* loader) {
    return guarded([&] { ZLANE_VALUE(loader).wait_for_reading(); });
}

zlane_code zlane_asset_loader_pending(const zlane_asset_loader* loader, uint64_t* count) {
    return guarded([&] { ZLANE_GIVEN(count) = ZLANE_VALUE(loader).pending(); });
}

void zlane_asset_loader_destroy(zlane_asset_loader* loader) { delete loader; }
