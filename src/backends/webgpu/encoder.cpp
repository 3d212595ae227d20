#include "backends/webgpu/encoder.hpp"

#include <algorithm>
#include <cstring>

#include "dialect/host.hpp"
#include "kernel_list.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/listing.hpp"

namespace zlane::dialect {
#include "backends/copies/copy_args.h"
}

namespace zlane::detail::webgpu {
namespace {

static_assert(sizeof(Call) % slot_alignment == 0);

constexpr std::uint32_t largest_query_set = 4096;

BufferRange range_of(const slots::Extent& extent) {
    return {extent.buffer->object.get(), extent.offset, extent.size};
}

/// Each operation is encoded once it is whole, so one that fails leaves nothing behind.
class BorrowedList final : public Encoder {
public:
    BorrowedList(WebGpuBackend& backend, void* encoder) : Encoder(backend, false), encoder_(encoder) {}

    Status end_operation() override {
        ZLANE_TRY(Encoder::end_operation());
        Status encoded = encode(encoder_, largest_query_set);
        steps_.clear();
        std::vector<HostTransfer> transfers = std::exchange(transfers_, {});
        ZLANE_TRY(encoded);
        for (HostTransfer& transfer : transfers) ZLANE_TRY(start(std::move(transfer)));
        return {};
    }

    void admit_host_memory(Downloads* downloads) override { downloads_ = downloads; }

private:
    Status note_host_use(const slots::Extent& extent, HostUse use) override {
        if (!downloads_)
            return {Code::invalid_argument, "on WebGPU, only zlane's own commands can use Memory::host"};
        note_transfer(transfers_, extent, use);
        return {};
    }

    Status start(HostTransfer transfer) {
        ZLANE_TRY(transfer.upload(backend_));
        if (transfer.use == HostUse::read) return {};
        ZLANE_TRY(transfer.encode_readback(backend_, encoder_));
        downloads_->emplace_back(
            [&backend = backend_, kept = std::move(transfer)]() mutable { return kept.download(backend); });
        return {};
    }

    Downloads* downloads_ = nullptr;
    std::vector<HostTransfer> transfers_;  ///< Those of the operation that is being recorded.
    void* encoder_;
};

}  // namespace

std::unique_ptr<CommandList> WebGpuBackend::borrow(void* encoder) {
    return std::make_unique<BorrowedList>(*this, encoder);
}

Status Encoder::end_operation() {
    views_.clear();
    return build_pipelines();
}

Status Encoder::build_pipelines() {
    ZLANE_TRY(backend_.pipelines.build(unbuilt_, may_wait_));
    unbuilt_.clear();
    return {};
}

Status Encoder::dispatch(const Kernel& kernel, std::uint32_t groups, Bytes arguments) {
    const auto views = views_.for_dispatch(kernel, arguments);
    ZLANE_TRY(views);
    for (const slots::View& view : *views) {
        if (!view.buffer->host) continue;
        ZLANE_TRY(
            note_host_use(view, view.touch == Touch::read ? HostUse::read : HostUse::written_by_kernel));
    }
    launch(kernel, groups, arguments, *views);
    return {};
}

void Encoder::launch(const Kernel& kernel, std::uint32_t groups, Bytes arguments,
                     std::span<const slots::View> views) {
    Pipeline& pipeline = backend_.pipelines.best_for(kernel, groups, views, may_wait_);
    if (!pipeline.is_built) unbuilt_.push_back(&pipeline);
    const Shape& shape = pipeline.shape;
    const Shape need = shape_for(views);

    Launch launch{&pipeline, {nullptr, nullptr, groups}, {}, std::vector<slots::Extent>(shape.slots)};
    std::memcpy(launch.call.arguments.data(), arguments.data, arguments.size);
    // An atomic slot is slower, so the other views skip as many of those as they can.
    const std::uint32_t skipped = std::min(shape.atomic - need.atomic, shape.slots - need.slots);
    for (std::uint32_t index = 0; index < need.slots; ++index) {
        const slots::View& view = views[index];
        const std::uint32_t slot = index < need.atomic ? index : index + skipped;
        launch.slots[slot] = view;
        launch.call.views[slot] = {view.start(), std::uint32_t(view.size), std::uint32_t(view.listed)};
    }
    steps_.emplace_back(std::move(launch));
}

Status Encoder::copy(Span to, Span from) {
    auto target = backend_.space->find(to.address, from.size);
    ZLANE_TRY(target);
    auto source = backend_.space->find(from.address, from.size);
    ZLANE_TRY(source);
    if (target->size != from.size || source->size != from.size)
        return {Code::invalid_argument, "the copy reaches past the end of a buffer"};
    if (source->buffer->host) ZLANE_TRY(note_host_use(*source, HostUse::read));
    if (target->buffer->host) ZLANE_TRY(note_host_use(*target, HostUse::written_by_copy));

    const bool is_plain = target->buffer != source->buffer && target->buffer->copyable &&
                          source->buffer->copyable && (to.address | from.address) % 4 == 0;
    const std::uint64_t copied = target->size = source->size = is_plain ? from.size / 4 * 4 : 0;
    if (copied != 0) steps_.emplace_back(Copy{*target, *source});
    return copy_by_kernel(to.address + copied, from.address + copied, from.size - copied);
}

Status Encoder::copy_by_kernel(Address to, Address from, std::uint64_t size) {
    const Traits& traits = backend_.traits;
    for (std::uint64_t done = 0; done < size; done += most_in_a_slot(traits)) {
        const dialect::CopyArgs args{to + done, from + done, std::min(size - done, most_in_a_slot(traits))};
        slots::Views both(*backend_.space, traits);
        ZLANE_TRY(both.add({.address = args.target, .size = args.size, .writes = true}));
        ZLANE_TRY(both.add({.address = args.source, .size = args.size}));
        const auto views = both.for_dispatch(kernels::copy_bytes, {&args, sizeof args});
        ZLANE_TRY(views);
        const std::uint64_t threads =
            std::min<std::uint64_t>(divide_up(args.size, 4), traits.resident_threads);
        launch(kernels::copy_bytes, std::uint32_t(divide_up(threads, dialect::COPY_THREADS)),
               {&args, sizeof args}, *views);
    }
    return {};
}

/// Completes the launches that have not been encoded before. Their bind groups share one uniform buffer.
Status Encoder::bind_launches() {
    std::vector<Launch*> unbound;
    std::vector<Call> calls;
    for (auto& step : steps_) {
        Launch* launch = std::get_if<Launch>(&step);
        if (!launch || launch->dispatch.bind_group) continue;
        unbound.push_back(launch);
        calls.push_back(launch->call);
    }
    if (unbound.empty()) return {};
    const auto uniforms = driver_.create_buffer(calls.size() * sizeof(Call), Usage::uniform);
    ZLANE_TRY(uniforms);
    ZLANE_TRY(driver_.write(uniforms->get(), 0, calls));

    for (std::size_t index = 0; index < unbound.size(); ++index) {
        std::vector<BufferRange> bindings{{uniforms->get(), index * sizeof(Call), sizeof(Call)}};
        for (const slots::Extent& slot : unbound[index]->slots) {
            // Bindings that can be written must not overlap, even if they never are.
            const BufferRange unused{backend_.placeholder.get(), (bindings.size() - 1) * slot_alignment, 16};
            bindings.push_back(slot.buffer ? range_of(slot) : unused);
        }
        auto group = driver_.create_bind_group(bindings);
        ZLANE_TRY(group);
        unbound[index]->dispatch.pipeline = unbound[index]->pipeline->object;
        unbound[index]->dispatch.bind_group = std::move(*group);
    }
    return {};
}

Status Encoder::timestamp() {
    if (driver_.description.seconds_per_tick == 0) return Driver::no_timestamps();
    if (timestamps_ == largest_query_set)
        return {Code::invalid_argument, "on WebGPU, one list has at most 4,096 timestamps"};
    steps_.emplace_back(Timestamp{timestamps_++});
    return {};
}

// The queue runs this after the timed work, whoever submitted that.
Result<std::vector<double>> Encoder::timestamps() {
    std::vector<std::uint64_t> ticks(timestamps_);
    const auto resolved = driver_.create_buffer(Bytes(ticks).size, Usage::timestamps);
    ZLANE_TRY(resolved);
    const auto encoder = driver_.create_encoder();
    ZLANE_TRY(encoder);
    const BufferRange range{resolved->get(), 0, Bytes(ticks).size};
    WebGpuBackend::Readback readback;
    ZLANE_TRY(driver_.resolve(encoder->get(), queries_.get(), range));
    ZLANE_TRY(backend_.read_later(encoder->get(), range, readback));
    std::unique_lock lock(backend_.submitting);
    const auto ticket = driver_.submit(encoder->get());
    lock.unlock();
    ZLANE_TRY(ticket);
    ZLANE_TRY(driver_.wait(*ticket));
    ZLANE_TRY(backend_.read(readback, ticks));

    std::vector<double> seconds;
    seconds.reserve(ticks.size());
    for (const std::uint64_t tick : ticks)
        seconds.push_back(double(tick - std::min(tick, ticks[0])) * driver_.description.seconds_per_tick);
    return seconds;
}

Status Encoder::encode(void* encoder, std::uint32_t most_timestamps) {
    if (timestamps_ != 0 && !queries_) {
        auto queries = driver_.create_queries(most_timestamps);
        ZLANE_TRY(queries);
        queries_ = std::move(*queries);
    }
    ZLANE_TRY(bind_launches());
    std::vector<Dispatch> pass;
    const auto end_pass = [&] {
        return pass.empty() ? Status() : driver_.compute_pass(encoder, std::exchange(pass, {}));
    };
    for (const auto& step : steps_) {
        if (const Launch* launch = std::get_if<Launch>(&step)) {
            pass.push_back(launch->dispatch);
            continue;
        }
        ZLANE_TRY(end_pass());
        const Copy* copy = std::get_if<Copy>(&step);
        ZLANE_TRY(copy ? driver_.copy(encoder, range_of(copy->to), range_of(copy->from))
                       : driver_.timestamp(encoder, queries_.get(), std::get<Timestamp>(step).index));
    }
    return end_pass();
}

}  // namespace zlane::detail::webgpu
