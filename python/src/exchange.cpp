// DLPack's exchange API: a table of C functions on an array's type, which give what its methods
// `__dlpack_device__` and `__dlpack__` do. With PyTorch those take longer than a small sort.
#include "bindings.hpp"
#include "dlpack.hpp"

namespace zlane::python {
namespace {

/// DLPackExchangeAPI. A function that fails returns a number other than 0, and sets a Python exception.
struct ExchangeApi {
    std::uint32_t major;
    std::uint32_t minor;
    const void* older;
    const void* allocate;
    int (*share)(void* array, VersionedManaged** shared);
    const void* to_python;
    const void* describe;
    int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** stream);
};

void delete_if_unused(PyObject* capsule) {
    auto* managed = content_of<VersionedManaged>(capsule, "dltensor_versioned");
    if (managed && managed->deleter) enter_python([&] { managed->deleter(managed); });
}

/// Returns a capsule of the array, its device's type and index, and the stream that its producer is working
/// on. Nothing has waited for that stream. It returns None on any failure, since `__dlpack__` can say why.
nb::object exchange(nb::handle table, nb::handle array) {
    const auto* api = content_of<const ExchangeApi>(table, "dlpack_exchange_api");
    if (!api || api->major != known_major || !api->share || !api->current_stream) return nb::none();
    VersionedManaged* managed = nullptr;
    int failure = 0;
    enter_python([&] { failure = api->share(array.ptr(), &managed); });
    if (failure != 0 || !managed) {
        PyErr_Clear();
        return nb::none();
    }
    const nb::object capsule = nb::steal(PyCapsule_New(managed, "dltensor_versioned", delete_if_unused));
    if (!capsule.is_valid()) throw nb::python_error();
    if (managed->major != known_major) return nb::none();

    const nb::dlpack::device device = managed->tensor.device;
    void* stream = nullptr;
    if (device.device_type == nb::device::cuda::value)
        enter_python([&] { failure = api->current_stream(device.device_type, device.device_id, &stream); });
    if (failure != 0) {
        PyErr_Clear();
        return nb::none();
    }
    return nb::make_tuple(capsule, device.device_type, device.device_id,
                          reinterpret_cast<std::uintptr_t>(stream));
}

}  // namespace

void bind_exchange(nb::module_& module) { module.def("exchange", exchange, nb::arg().none(), nb::arg()); }

}  // namespace zlane::python
