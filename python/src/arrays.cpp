// How arrays are shared: DLPack capsules, in and out, and the buffer protocol.
#include <nanobind/ndarray.h>

#include <array>
#include <string>

#include "bindings.hpp"
#include "dlpack.hpp"

namespace zlane::python {
namespace {

/// Consumes a capsule, and keeps the producer's memory alive.
class Tensor {
public:
    explicit Tensor(nb::handle capsule)
        : versioned_(content_of<VersionedManaged>(capsule, "dltensor_versioned")),
          legacy_(content_of<LegacyManaged>(capsule, "dltensor")) {
        if (!versioned_ && !legacy_)
            throw nb::type_error("__dlpack__ did not return an unused DLPack capsule");
        // Another major version has another layout. The capsule stays unused, so it calls the deleter itself.
        if (versioned_ && versioned_->major != known_major) {
            const std::string message =
                "__dlpack__ returned a capsule of DLPack " + std::to_string(versioned_->major) + "." +
                std::to_string(versioned_->minor) + ", and zlane knows only version 1";
            throw nb::buffer_error(message.c_str());
        }
        PyCapsule_SetName(capsule.ptr(), versioned_ ? "used_dltensor_versioned" : "used_dltensor");
        PyCapsule_SetDestructor(capsule.ptr(), nullptr);
    }

    Tensor(const Tensor&) = delete;
    Tensor& operator=(const Tensor&) = delete;

    ~Tensor() {
        enter_python([this] {
            if (versioned_ && versioned_->deleter) versioned_->deleter(versioned_);
            if (legacy_ && legacy_->deleter) legacy_->deleter(legacy_);
        });
    }

    [[nodiscard]] const nb::dlpack::dltensor& fields() const {
        return versioned_ ? versioned_->tensor : legacy_->tensor;
    }

    [[nodiscard]] bool has(std::uint64_t flag) const { return versioned_ && (versioned_->flags & flag) != 0; }

private:
    VersionedManaged* versioned_;
    LegacyManaged* legacy_;
};

std::uint64_t element_count(const nb::dlpack::dltensor& tensor) {
    std::uint64_t count = 1;
    for (int axis = 0; axis < tensor.ndim; ++axis) count *= static_cast<std::uint64_t>(tensor.shape[axis]);
    return count;
}

bool is_contiguous(const nb::dlpack::dltensor& tensor) {
    if (!tensor.strides || element_count(tensor) == 0) return true;
    std::int64_t expected = 1;
    for (int axis = tensor.ndim; axis-- > 0; expected *= tensor.shape[axis]) {
        if (tensor.shape[axis] != 1 && tensor.strides[axis] != expected) return false;
    }
    return true;
}

Span span_of(const nb::dlpack::dltensor& tensor) {
    return {reinterpret_cast<Address>(tensor.data) + tensor.byte_offset,
            element_count(tensor) * (tensor.dtype.bits / 8U)};
}

auto make_exporter(nb::handle owner, Address address, const std::vector<std::size_t>& shape,
                   std::uint8_t code, std::uint8_t bits, int device_type, int device_id) {
    return nb::ndarray<nb::array_api>(reinterpret_cast<void*>(address), shape.size(), shape.data(), owner,
                                      nullptr, {code, bits, 1}, device_type, device_id);
}

/// A capsule from before DLPack 1.0 has no flags, and stays as it is.
void mark_copied(nb::handle capsule) {
    if (auto* managed = content_of<VersionedManaged>(capsule, "dltensor_versioned")) {
        managed->flags |= flag_is_copied;
    }
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
    view->obj = nullptr;
    int result = -1;
    enter_python([&] {
        PyObject* lender = PyObject_CallMethod(self, "_buffer_lender", nullptr);
        if (lender) result = PyObject_GetBuffer(lender, view, flags);
        Py_XDECREF(lender);
    });
    return result;
}

/// Before Python 3.12, only a class written in C can have the buffer protocol. A class that derives from this
/// one has the buffer of what its method `_buffer_lender` returns.
nb::object make_buffer_base() {
    std::array slots{PyType_Slot{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)}, PyType_Slot{}};
    PyType_Spec spec{"zlane._native.BufferBase", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                     slots.data()};
    PyObject* type = PyType_FromSpec(&spec);
    if (!type) throw nb::python_error();
    return nb::steal(type);
}

}  // namespace

void bind_arrays(nb::module_& module) {
    nb::class_<Tensor>(module, "Tensor")
        .def(nb::init<nb::handle>(), nb::arg().none())
        .def_prop_ro("writable", [](const Tensor& self) { return !self.has(flag_read_only); })
        .def_prop_ro("copied", [](const Tensor& self) { return self.has(flag_is_copied); })
        .def_prop_ro("contiguous", [](const Tensor& self) { return is_contiguous(self.fields()); })
        .def_prop_ro("shape",
                     [](const Tensor& self) {
                         const nb::dlpack::dltensor& tensor = self.fields();
                         return std::vector(tensor.shape, tensor.shape + tensor.ndim);
                     })
        .def_prop_ro("dtype",
                     [](const Tensor& self) {
                         const nb::dlpack::dtype type = self.fields().dtype;
                         return std::tuple(type.code, type.bits, type.lanes);
                     })
        .def_prop_ro("span", [](const Tensor& self) { return span_of(self.fields()); });
    module.def("exporter", make_exporter, nb::rv_policy::reference);
    module.def("mark_copied", mark_copied);
    module.attr("BufferBase") = make_buffer_base();
}

}  // namespace zlane::python
