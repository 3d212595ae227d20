// The loader: describing a load, submitting it, and waiting for it.
#include <algorithm>
#include <deque>

#include "bindings.hpp"

namespace zlane::python {
namespace {

/// An object's memory, by the buffer protocol. While this lasts, the object cannot move or free it.
class View {
public:
    View(nb::handle object, int flags) : valid_(PyObject_GetBuffer(object.ptr(), &view_, flags) == 0) {
        if (!valid_) PyErr_Clear();
    }
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View() {
        if (valid_) enter_python([this] { PyBuffer_Release(&view_); });
    }

    [[nodiscard]] bool holds_bytes() const { return valid_ && view_.itemsize == 1; }
    [[nodiscard]] Span span() const {
        return {reinterpret_cast<Address>(view_.buf), valid_ ? static_cast<std::uint64_t>(view_.len) : 0};
    }

private:
    Py_buffer view_{};
    bool valid_;
};

/// A list's objects lie all over the heap, so fetching their headers is most of the cost of a pass over them.
constexpr int prefetched_objects = 16;

void prefetch_object([[maybe_unused]] const PyObject* object) {
#if defined(__GNUC__)
    __builtin_prefetch(object, 1);
#endif
}

/// A `Load`, with the Python objects whose memory it names.
class LoadBuilder {
public:
    /// Takes the common kinds of buffer itself, and lists the other items for Python.
    LoadBuilder(const nb::list& items, nb::handle ndarray) {
        const auto count = static_cast<Py_ssize_t>(items.size());
        load.sources.reserve(items.size());
        owners_.reserve(items.size());
        on_host_.reserve(items.size());
        for (Py_ssize_t i = 0; i < count; ++i) {
            prefetch_object(PyList_GetItem(items.ptr(), std::min(i + prefetched_objects, count - 1)));
            add(owners_.emplace_back(nb::borrow(PyList_GetItem(items.ptr(), i))), ndarray);
        }
    }

    ~LoadBuilder() { release(); }

    LoadBuilder(const LoadBuilder&) = delete;
    LoadBuilder& operator=(const LoadBuilder&) = delete;

    /// Lets go of the caller's objects. The load must have ended, or never have started.
    void release() {
        views_.clear();
        enter_python([this] {
            for (std::size_t i = 0; i < owners_.size(); ++i) {
                prefetch_object(owners_[std::min(i + prefetched_objects, owners_.size() - 1)].ptr());
                PyObject* owner = owners_[i].release().ptr();
                Py_XDECREF(owner);
            }
        });
        owners_.clear();
    }

    void set_memory(std::size_t item, Span span, bool on_gpu, nb::object owner) {
        load.sources.at(item) = on_gpu ? Source::device(span) : Source::host(bytes_of(span));
        (on_gpu ? on_gpu_ : on_host_).push_back(span);
        owners_.push_back(std::move(owner));
    }

    void set_file(std::size_t item, const nb::bytes& path) {
        load.sources.at(item) = Source::file(path_of(path));
    }

    /// Range `i` is the two 64-bit integers at `i * stride` in `bounds`.
    void set_ranges(nb::handle bounds, std::size_t stride, std::size_t count) {
        const View view(bounds, PyBUF_SIMPLE);
        if (count != 0 && view.span().size < ((count - 1) * stride + 2) * sizeof(std::uint64_t))
            throw nb::value_error("the bounds are too few");
        const auto* at = reinterpret_cast<const std::uint64_t*>(view.span().address);
        load.ranges.emplace().reserve(count);
        ByteRange used{UINT64_MAX, 0};
        for (std::size_t i = 0; i < count; ++i, at += stride) {
            const ByteRange& range = load.ranges->emplace_back(ByteRange{at[0], at[1]});
            used = {std::min(used.start, range.start), std::max(used.stop, range.stop)};
        }
        for (Span& source : on_gpu_.empty() ? on_host_ : on_gpu_)
            source = source.subspan(0, used.stop).subspan(used.start);
    }

    /// After the sources have been set.
    void set_outputs(std::vector<Span> spans, bool separate, bool on_gpu, nb::object owner) {
        for (const Span span : spans) {
            const auto place =
                on_gpu ? Destination::device(span) : Destination::host(writable_bytes_of(span));
            (separate ? load.destinations.emplace_back(place) : load.destination) = place;
        }
        owners_.push_back(std::move(owner));

        std::erase_if(spans, [](Span span) { return span.size == 0; });
        std::ranges::sort(spans, {}, &Span::address);
        const auto end_of = [](Span span) { return span.address + span.size; };
        if (std::ranges::adjacent_find(spans, [&](Span a, Span b) { return end_of(a) > b.address; }) !=
            spans.end())
            throw nb::value_error("two arrays of out overlap");
        for (const Span source : on_gpu ? on_gpu_ : on_host_) {
            const auto after = std::ranges::upper_bound(spans, source.address, {}, end_of);
            if (source.size != 0 && after != spans.end() && after->address < end_of(source))
                throw nb::value_error("out overlaps data");
        }
    }

    void set_options(std::uint64_t alignment, bool verify, std::uint64_t cap, std::uint64_t expected,
                     OptionalDictionaries dictionaries) {
        load.alignment = alignment;
        load.verify_checksums = verify;
        load.max_output_bytes = cap;
        load.expected_bytes = expected;
        load.dictionaries = or_none(dictionaries);
    }

    void follow_stream(const Owned<Device>& device, std::uintptr_t stream) {
        load.wait_for = must(cuda::mark(*device, stream_of(stream)));
    }

    [[nodiscard]] nb::object item(std::size_t index) const { return owners_.at(index); }

    Load load;
    std::vector<std::size_t> others;
    std::optional<std::size_t> first_ndarray;

private:
    void add(nb::handle item, nb::handle ndarray) {
        const bool is_ndarray = item.type().is(ndarray);
        Span span;
        if (PyBytes_CheckExact(item.ptr())) {
            const auto bytes = nb::borrow<nb::bytes>(item);
            span = {reinterpret_cast<Address>(bytes.data()), bytes.size()};
        } else if ((is_ndarray || PyByteArray_CheckExact(item.ptr()) || PyMemoryView_Check(item.ptr())) &&
                   views_.emplace_back(item, PyBUF_C_CONTIGUOUS).holds_bytes()) {
            span = views_.back().span();
            if (is_ndarray && !first_ndarray) first_ndarray = load.sources.size();
        } else {
            others.push_back(load.sources.size());
        }
        load.sources.push_back(Source::host(bytes_of(span)));
        on_host_.push_back(span);
    }

    std::vector<nb::object> owners_;  ///< The items first.
    std::deque<View> views_;
    std::vector<Span> on_host_;  ///< The sources' memory.
    std::vector<Span> on_gpu_;
};

void stop_load(const Owned<Ticket>& ticket) {
    Ticket& running = *ticket;
    const GilReleased released;
    running.cancel();
    running.wait();
}

nb::tuple to_python(Loaded loaded) {
    const auto column = [](Bytes numbers) { return nb::bytearray(numbers.data, numbers.size); };
    return nb::make_tuple(Owned(std::move(loaded.content)), column(loaded.offsets), column(loaded.sizes),
                          failure_fields(loaded.failures));
}

nb::tuple run_load(const Owned<Device>& device, const LoadBuilder& built, bool on_main_thread) {
    const Loader loader = must(Loader::create(*device));
    const auto work = [&](const std::function<bool()>& should_stop) {
        return loader.run(built.load, should_stop);
    };
    return to_python(run_interruptibly(on_main_thread, work));
}

nb::tuple take_result(const Owned<Ticket>& ticket) {
    return to_python(must([&running = *ticket] {
        const GilReleased released;
        return running.take();
    }()));
}

}  // namespace

void bind_loading(nb::module_& module) {
    nb::class_<LoadBuilder>(module, "Load")
        .def(nb::init<const nb::list&, nb::handle>())
        .def("item", &LoadBuilder::item)
        .def_ro("others", &LoadBuilder::others)
        .def_ro("first_ndarray", &LoadBuilder::first_ndarray)
        .def("release", &LoadBuilder::release)
        .def("set_memory", &LoadBuilder::set_memory)
        .def("set_file", &LoadBuilder::set_file)
        .def("set_ranges", &LoadBuilder::set_ranges)
        .def("set_outputs", &LoadBuilder::set_outputs)
        .def("set_options", &LoadBuilder::set_options, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none())
        .def("follow_stream", &LoadBuilder::follow_stream);

    module.def("run_load", run_load);

    // A ticket keeps its loader, and the memory of its load, until it has stopped.
    nb::class_<Owned<Loader>>(module, "Loader")
        .def_static("create",
                    [](const Owned<Device>& device) { return Owned(must(Loader::create(*device))); })
        .def(
            "submit",
            [](const Owned<Loader>& self, LoadBuilder& built) {
                return Owned(self->submit(std::move(built.load)));
            },
            nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>());
    nb::class_<Owned<Ticket>>(module, "Ticket").def("stop", stop_load).def("take", take_result);
}

}  // namespace zlane::python
