// Direct3D 12's headers, its objects' lifetimes, and its errors.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <d3d12.h>

#include <memory>

#include "zlane/status.hpp"

namespace zlane::detail::d3d12 {

struct Release {
    void operator()(IUnknown* object) const { object->Release(); }
};
/// Owns one reference.
template <class Interface>
using Com = std::unique_ptr<Interface, Release>;

template <class Interface>
Com<Interface> retain(Interface* object) {
    object->AddRef();
    return Com<Interface>(object);
}

/// `what` is the call, or what it was for.
Status check(HRESULT result, const char* what);

/// Fills `made` from a call whose last arguments are an interface's id and a place for the object.
template <class Interface, class Call>
Status create(Com<Interface>& made, const char* what, const Call& call) {
    void* object = nullptr;
    const HRESULT result = call(__uuidof(Interface), &object);
    made.reset(static_cast<Interface*>(object));
    return check(result, what);
}

}  // namespace zlane::detail::d3d12
