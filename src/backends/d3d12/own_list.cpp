// Commands as a list that zlane owns and submits.
#include "backends/d3d12/encoder.hpp"
#include "runtime/try.hpp"

namespace zlane::detail::d3d12 {
namespace {

class OwnCommands final : public Encoder {
public:
    OwnCommands(D3d12Backend& backend, std::list<ListObjects> objects)
        : Encoder(backend, *objects.front().list, QueueKind::own), objects_(std::move(objects)) {}

    ~OwnCommands() override {
        // A list that failed to close can never be reset.
        if (closed_.has_value() ? SUCCEEDED(*closed_) : SUCCEEDED(list_.Close()))
            backend_.spare_objects.give_back(objects_);
    }

    Status submit() override {
        if (!closed_) {
            resolve_queries();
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

private:
    std::list<ListObjects> objects_;
    std::optional<HRESULT> closed_;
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
