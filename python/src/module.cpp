// The module, with devices, memory and commands.
#include "bindings.hpp"
#include "zlane/webgpu.hpp"

namespace zlane::python {
namespace {

void raise_failure(const std::exception_ptr& thrown, void* error_for) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Failure& failure) {
        const nb::object error = call_python(static_cast<PyObject*>(error_for),
                                             nb::int_(static_cast<std::uint32_t>(failure.status.code())),
                                             nb::cast(failure.status.message()));
        PyErr_SetObject(error.type().ptr(), error.ptr());
    }
}

auto fields_of(const DeviceInfo& info) {
    return std::tuple(info.id, info.name, info.wave_size, info.memory_bytes, info.software, info.problem,
                      info.limitation);
}

auto list_fields() {
    std::vector<decltype(fields_of({}))> all;
    for (const DeviceInfo& info : list_devices()) all.push_back(fields_of(info));
    return all;
}

void bind_memory(nb::module_& module) {
    nb::class_<Span>(module, "Span")
        .def(nb::init<Address, std::uint64_t>())
        .def_ro("address", &Span::address)
        .def_ro("size", &Span::size)
        .def("subspan", &Span::subspan);

    nb::class_<Owned<Buffer>>(module, "Buffer")
        .def_prop_ro("span", [](const Owned<Buffer>& self) { return self->span(); })
        .def("mark_shared", [](const Owned<Buffer>& self) { self->mark_shared(); })
        .def_prop_ro("host_address",
                     [](const Owned<Buffer>& self) { return reinterpret_cast<Address>(self->data()); });
}

void bind_device(nb::module_& module) {
    using Self = Owned<Device>;
    nb::class_<Self>(module, "Device")
        .def_static(
            "open", [](const std::string& id) { return Self(must(Device::open(id))); }, WithoutGil())
        .def("info", [](const Self& self) { return fields_of(self->info()); })
        .def(
            "allocate",
            [](const Self& self, std::uint64_t bytes, bool pinned) {
                return Owned(must(self->allocate_pooled(bytes, pinned ? Memory::host : Memory::device)));
            },
            WithoutGil())
        .def(
            "trim_pool", [](const Self& self) { return self->trim_pool(); }, WithoutGil())
        .def(
            "wait_for_stream",
            [](const Self& self, std::uintptr_t stream) {
                must(must(cuda::mark(*self, stream_of(stream)))());
            },
            WithoutGil())
        .def(
            "upload", [](const Self& self, Span to, Span host) { must(self->upload(to, bytes_of(host))); },
            WithoutGil())
        .def(
            "download",
            [](const Self& self, Span host, Span from) {
                must(self->download(writable_bytes_of(host), from));
            },
            WithoutGil())
        .def("commands",
             [](const Self& self) {
                 return Owned(Recorder{*self, must(Commands::create(*self))});
             })
        .def("commands_on_stream", [](const Self& self, std::uintptr_t stream) {
            return Owned(Recorder{*self, must(cuda::commands(*self, stream_of(stream)))});
        });
}

void bind_commands(nb::module_& module) {
    using Self = Owned<Recorder>;
    nb::class_<Self>(module, "Commands")
        .def(
            "copy", [](const Self& self, Span to, Span from) { must(self->commands.copy(to, from)); },
            WithoutGil())
        .def(
            "run", [](const Self& self) { must(self->commands.run()); }, WithoutGil());
}

}  // namespace
}  // namespace zlane::python

NB_MODULE(_native, module) {
    using namespace zlane::python;
    nb::set_leak_warnings(false);  // Other libraries may hold an array until after the interpreter has gone.
    // The function is looked up once and kept for good, as an import can wait for the GIL.
    nb::object error_for = nb::module_::import_("zlane._errors").attr("error_for");
    nb::register_exception_translator(raise_failure, error_for.release().ptr());
    wait_for_calls_at_exit();
    module.def("version", zlane::version);
    module.def("list_devices", list_fields, WithoutGil());
    module.def("add_webgpu_library", [](const std::string& path) { must(zlane::webgpu::add_library(path)); });
    module.def("note_fork", [] {
        ++fork_depth;
        forget_running_calls();
    });
    bind_memory(module);
    bind_device(module);
    bind_commands(module);
    bind_arrays(module);
    bind_chunked(module);
    bind_decoding(module);
    bind_exchange(module);
    bind_loading(module);
    bind_primitives(module);
    bind_seeking(module);
}
