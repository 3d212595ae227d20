// Watches an ID3D12Device, and changes some of its answers, through a copy of its table of methods.
#pragma once

#include <array>
#include <cstring>
#include <functional>

#include "d3d12_engine.hpp"

namespace zlane::test {

/// There is one at a time.
class DeviceSpy {
public:
    explicit DeviceSpy(ID3D12Device* device) : table_(*reinterpret_cast<void***>(device)), real_(table_) {
        current = this;
        std::copy_n(real_, methods_.size(), methods_.begin());
        count_calls<create_pipeline, const void*, REFIID, void**>();
        count_calls<create_view, void*, void*, const void*, SIZE_T>();
        count_calls<create_resource, const void*, UINT, const void*, UINT, const void*, REFIID, void**>();
        methods_[check_feature] = reinterpret_cast<void*>(&answer);
        methods_[removed_reason] = reinterpret_cast<void*>(&reason);
        table_ = methods_.data();
    }
    DeviceSpy(const DeviceSpy&) = delete;
    DeviceSpy& operator=(const DeviceSpy&) = delete;
    ~DeviceSpy() { table_ = real_; }

    int creations = 0;  ///< Of pipelines, views and resources.
    HRESULT removal = S_OK;
    std::function<void(D3D12_FEATURE_DATA_D3D12_OPTIONS1&)> change_options = [](auto&) {};

private:
    /// Their places in ID3D12Device, after the methods of IUnknown and ID3D12Object.
    enum Method {
        create_pipeline = 11,
        check_feature = 13,
        create_view = 19,
        create_resource = 27,
        removed_reason = 37
    };

    template <class... Arguments>
    static HRESULT call_real(Method method, Arguments... arguments) {
        return reinterpret_cast<HRESULT(STDMETHODCALLTYPE*)(Arguments...)>(current->real_[method])(
            arguments...);
    }

    template <Method method, class... Arguments>
    static HRESULT STDMETHODCALLTYPE count(ID3D12Device* device, Arguments... arguments) {
        ++current->creations;
        return call_real<ID3D12Device*, Arguments...>(method, device, arguments...);
    }

    template <Method method, class... Arguments>
    void count_calls() {
        HRESULT(STDMETHODCALLTYPE * counting)(ID3D12Device*, Arguments...) = &count<method, Arguments...>;
        methods_[method] = reinterpret_cast<void*>(counting);
    }

    static HRESULT STDMETHODCALLTYPE answer(ID3D12Device* device, D3D12_FEATURE feature, void* data,
                                            UINT size) {
        const HRESULT result = call_real(check_feature, device, feature, data, size);
        if (feature == D3D12_FEATURE_D3D12_OPTIONS1)
            current->change_options(*static_cast<D3D12_FEATURE_DATA_D3D12_OPTIONS1*>(data));
        return result;
    }

    static HRESULT STDMETHODCALLTYPE reason(ID3D12Device* /*device*/) { return current->removal; }

    static inline DeviceSpy* current = nullptr;
    void**& table_;
    void** real_;
    std::array<void*, 256> methods_{};  ///< More than any runtime has, with those that it keeps private.
};

}  // namespace zlane::test
