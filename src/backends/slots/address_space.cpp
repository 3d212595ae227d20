#include "backends/slots/address_space.hpp"

#include <algorithm>

namespace zlane::detail::slots {

class AddressSpace::Entry : public NumberedBuffer {
public:
    Entry(NumberedBuffer buffer, std::shared_ptr<AddressSpace> space)
        : NumberedBuffer(std::move(buffer)), space_(std::move(space)) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    ~Entry() {
        const std::lock_guard lock(space_->mutex_);
        space_->by_number_.erase(std::uint32_t(address >> 32));
        // Another thread may have just added the same object anew.
        const auto named = space_->by_handle_.find(object.get());
        if (named != space_->by_handle_.end() && named->second.expired()) space_->by_handle_.erase(named);
    }

private:
    std::shared_ptr<AddressSpace> space_;
};

BufferRef AddressSpace::add(NumberedBuffer buffer) {
    const std::lock_guard lock(mutex_);
    if (const auto named = by_handle_.find(buffer.object.get()); named != by_handle_.end()) {
        if (BufferRef known = named->second.lock()) return known;
    }
    // Numbers come round again only after 2^32 others, so a stale address is an error and not another buffer.
    do {
        ++last_number_;
    } while (last_number_ == 0 || by_number_.contains(last_number_));
    buffer.address = Address{last_number_} << 32;
    BufferRef added = std::make_shared<Entry>(std::move(buffer), shared_from_this());
    by_number_[last_number_].buffer = by_handle_[added->object.get()] = added;
    return added;
}

Result<Extent> AddressSpace::find(Address address, std::uint64_t size) const {
    const std::lock_guard lock(mutex_);
    const auto numbered = by_number_.find(std::uint32_t(address >> 32));
    const BufferRef buffer = numbered == by_number_.end() ? nullptr : numbered->second.buffer.lock();
    const std::uint64_t offset = std::uint32_t(address);
    if (!buffer || offset > buffer->size) {
        return Status(Code::invalid_argument,
                      "the address " + std::to_string(address) + " is in none of this device's buffers");
    }
    return Extent{buffer, offset, std::min(size, buffer->size - offset)};
}

std::vector<BufferRef> AddressSpace::all() const {
    const std::lock_guard lock(mutex_);
    std::vector<BufferRef> buffers;
    buffers.reserve(by_number_.size());
    for (const auto& [number, known] : by_number_) {
        if (BufferRef buffer = known.buffer.lock(); buffer && !known.idle)
            buffers.push_back(std::move(buffer));
    }
    return buffers;
}

void AddressSpace::set_idle(const NumberedBuffer& buffer, bool idle) {
    const std::lock_guard lock(mutex_);
    by_number_.at(std::uint32_t(buffer.address >> 32)).idle = idle;
}

}  // namespace zlane::detail::slots
