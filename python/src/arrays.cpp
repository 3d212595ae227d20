// DLPack capsules, in and out.
#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace zlane::python {
namespace {

/// Keeps the producer's memory alive.
struct Tensor {
    nb::ndarray<nb::ro> array;
    bool writable = false;
};

Tensor take_capsule(nb::handle capsule) {
    if (nb::ndarray<> writable; nb::try_cast(capsule, writable, false)) {
        return {nb::ndarray<nb::ro>(writable), true};
    }
    if (nb::ndarray<nb::ro> read_only; nb::try_cast(capsule, read_only, false)) return {read_only, false};
    throw nb::type_error("__dlpack__ did not return an unused DLPack capsule");
}

bool is_contiguous(const nb::ndarray<nb::ro>& array) {
    if (array.size() == 0) return true;
    std::size_t expected = 1;
    for (std::size_t axis = array.ndim(); axis-- > 0; expected *= array.shape(axis)) {
        if (array.shape(axis) != 1 && static_cast<std::size_t>(array.stride(axis)) != expected) return false;
    }
    return true;
}

auto make_exporter(nb::handle owner, Address address, std::size_t count, std::uint8_t code, std::uint8_t bits,
                   int device_type, int device_id) {
    return nb::ndarray<nb::array_api>(reinterpret_cast<void*>(address), {count}, owner, {}, {code, bits, 1},
                                      device_type, device_id);
}

}  // namespace

void bind_arrays(nb::module_& module) {
    nb::class_<Tensor>(module, "Tensor")
        .def_static("take", take_capsule)
        .def_ro("writable", &Tensor::writable)
        .def_prop_ro("contiguous", [](const Tensor& self) { return is_contiguous(self.array); })
        .def_prop_ro("ndim", [](const Tensor& self) { return self.array.ndim(); })
        .def_prop_ro("dtype",
                     [](const Tensor& self) {
                         const nb::dlpack::dtype type = self.array.dtype();
                         return std::tuple(type.code, type.bits, type.lanes);
                     })
        .def_prop_ro("span", [](const Tensor& self) {
            return Span{reinterpret_cast<Address>(self.array.data()), self.array.nbytes()};
        });
    module.def("exporter", make_exporter, nb::rv_policy::reference);
}

}  // namespace zlane::python
