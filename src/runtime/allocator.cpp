#include "runtime/allocator.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/try.hpp"

namespace zlane::detail {
namespace {

struct ProvidedAllocation final : Allocation {
    ~ProvidedAllocation() override {
        if (provided.span.size != 0 || provided.data) allocator->free(provided, memory);
    }

    std::shared_ptr<Backend> backend;  ///< A buffer keeps its device open.
    std::shared_ptr<const Allocator> allocator;
    AllocatedMemory provided;
    Memory memory = Memory::device;
};

/// Null if there is nothing wrong with it.
const char* fault_of(const AllocatedMemory& provided, const Backend& backend, std::uint64_t bytes,
                     Memory memory) {
    const bool on_cpu = !backend.traits.runs_kernels;
    if (provided.span.size < bytes) return "too few bytes";
    if (provided.span.address == 0 || provided.span.address % 16 != 0)
        return "an address that is null, or not a multiple of 16";
    if ((memory == Memory::host || on_cpu) && !provided.data) return "no pointer for the host";
    if (on_cpu && provided.span.address != reinterpret_cast<std::uintptr_t>(provided.data))
        return "an address that is not its pointer";
    if (backend.traits.indirect && provided.span.buffer == 0) return "a span that does not name its buffer";
    return nullptr;
}

/// The same for host memory to which the backend will add a twin.
const char* fault_of_mirrored(const AllocatedMemory& provided) {
    if (provided.span.size != 0) return "a span for host memory, which on this device is a pointer alone";
    if (reinterpret_cast<std::uintptr_t>(provided.data) % 16 != 0)
        return "a pointer that is not a multiple of 16";
    return nullptr;
}

}  // namespace

Result<std::unique_ptr<Allocation>> allocate_by(const std::shared_ptr<const Allocator>& allocator,
                                                const std::shared_ptr<Backend>& backend, std::uint64_t bytes,
                                                Memory memory) {
    auto allocation = std::make_unique<ProvidedAllocation>();  // First, so that nothing can leak.
    allocation->backend = backend;
    allocation->allocator = allocator;
    allocation->memory = memory;
    const std::uint64_t asked = round_up(bytes, 16);
    const auto provided = allocator->allocate(asked, memory);
    ZLANE_TRY(provided);
    const bool is_mirrored = memory == Memory::host && backend->traits.mirrors_host;
    if (provided->span.size == 0 && !(is_mirrored && provided->data)) return std::unique_ptr<Allocation>();
    allocation->provided = *provided;
    if (const char* fault =
            is_mirrored ? fault_of_mirrored(*provided) : fault_of(*provided, *backend, asked, memory))
        return Status(Code::invalid_argument, std::string("the allocator gave ") + fault);
    allocation->span = provided->span.subspan(0, bytes);
    allocation->host = provided->data;
    return std::unique_ptr<Allocation>(std::move(allocation));
}

}  // namespace zlane::detail
