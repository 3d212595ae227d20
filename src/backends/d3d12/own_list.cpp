// Commands as a list that zlane owns, times and submits.
#include <cstring>

#include "backends/d3d12/encoder.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::d3d12 {
namespace {

constexpr UINT queries_per_heap = 64;

class OwnCommands final : public Encoder {
public:
    OwnCommands(D3d12Backend& backend, std::list<ListObjects> objects)
        : Encoder(backend, *objects.front().list, QueueKind::own), objects_(std::move(objects)) {}

    ~OwnCommands() override {
        // A list that failed to close can never be reset.
        if (closed_.has_value() ? SUCCEEDED(*closed_) : SUCCEEDED(list_.Close()))
            backend_.spare_objects.give_back(objects_);
    }

    Status timestamp() override {
        if (queries_ % queries_per_heap == 0) {
            const D3D12_QUERY_HEAP_DESC shape{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, queries_per_heap, 0};
            ZLANE_TRY(create(query_heaps_.emplace_back(), "CreateQueryHeap", [&](REFIID id, void** made) {
                return backend_.device->CreateQueryHeap(&shape, id, made);
            }));
        }
        list_.EndQuery(query_heaps_.back().get(), D3D12_QUERY_TYPE_TIMESTAMP, queries_++ % queries_per_heap);
        // Nothing is running at the first, so a barrier would only be timed.
        return queries_ == 1 ? Status() : barrier();
    }

    Status submit() override {
        if (!closed_) {
            ZLANE_TRY(resolve_queries());
            closed_ = list_.Close();
        }
        ZLANE_TRY(check(*closed_, "closing a command list"));
        ID3D12CommandList* list = &list_;
        ListObjects& own = objects_.front();
        backend_.queue->ExecuteCommandLists(1, &list);
        return check(backend_.queue->Signal(own.fence.get(), ++own.submissions), "submitting");
    }

    Status wait() override {
        // With no event this call itself waits. Removing a device ends every wait, so the reason is asked
        // for.
        const ListObjects& own = objects_.front();
        const HRESULT waited = own.fence->SetEventOnCompletion(own.submissions, nullptr);
        if (Status removed = check(backend_.device->GetDeviceRemovedReason(), "running on the GPU"); !removed)
            return {Code::device_lost, removed.message()};
        return check(waited, "waiting for the GPU");
    }

    Result<std::vector<double>> timestamps() override {
        UINT64 frequency = 0;
        ZLANE_TRY(check(backend_.queue->GetTimestampFrequency(&frequency), "GetTimestampFrequency"));
        std::vector<std::uint64_t> ticks(queries_);
        void* mapped = nullptr;
        ZLANE_TRY(check(resolved_->Map(0, nullptr, &mapped), "reading timestamps"));
        std::memcpy(ticks.data(), mapped, ticks.size() * sizeof ticks[0]);
        const D3D12_RANGE nothing_written{};
        resolved_->Unmap(0, &nothing_written);
        std::vector<double> seconds;
        seconds.reserve(ticks.size());
        for (const std::uint64_t tick : ticks) seconds.push_back(double(tick - ticks[0]) / double(frequency));
        return seconds;
    }

private:
    Status resolve_queries() {
        if (queries_ == 0) return {};
        D3D12_HEAP_PROPERTIES readback{};
        readback.Type = D3D12_HEAP_TYPE_READBACK;
        auto buffer = create_buffer(*backend_.device, queries_ * sizeof(UINT64), readback);
        ZLANE_TRY(buffer);
        resolved_ = std::move(*buffer);
        for (UINT first = 0; first < queries_; first += queries_per_heap) {
            list_.ResolveQueryData(query_heaps_[first / queries_per_heap].get(), D3D12_QUERY_TYPE_TIMESTAMP,
                                   0, std::min(queries_ - first, queries_per_heap), resolved_.get(),
                                   first * sizeof(UINT64));
        }
        return {};
    }

    std::list<ListObjects> objects_;
    std::optional<HRESULT> closed_;
    std::vector<Com<ID3D12QueryHeap>> query_heaps_;
    Com<ID3D12Resource> resolved_;
    UINT queries_ = 0;
};

/// The list is open.
Status create_list_objects(ID3D12Device& device, ListObjects& objects) {
    constexpr auto type = D3D12_COMMAND_LIST_TYPE_COMPUTE;
    ZLANE_TRY(create(objects.allocator, "CreateCommandAllocator",
                     [&](REFIID id, void** made) { return device.CreateCommandAllocator(type, id, made); }));
    ZLANE_TRY(create(objects.list, "CreateCommandList", [&](REFIID id, void** made) {
        return device.CreateCommandList(0, type, objects.allocator.get(), nullptr, id, made);
    }));
    return create(objects.fence, "CreateFence", [&](REFIID id, void** made) {
        return device.CreateFence(0, D3D12_FENCE_FLAG_NONE, id, made);
    });
}

Status reopen(const ListObjects& objects) {
    ZLANE_TRY(check(objects.allocator->Reset(), "resetting a command allocator"));
    return check(objects.list->Reset(objects.allocator.get(), nullptr), "resetting a command list");
}

}  // namespace

Result<std::unique_ptr<CommandList>> D3d12Backend::create_list() {
    std::list<ListObjects> objects = spare_objects.take();
    ZLANE_TRY(objects.empty() ? create_list_objects(*device, objects.emplace_back())
                              : reopen(objects.front()));
    return std::unique_ptr<CommandList>(std::make_unique<OwnCommands>(*this, std::move(objects)));
}

}  // namespace zlane::detail::d3d12
