// Input that is read a part at a time: its frames, and ranges of its content.
#include <exception>

#include "bindings.hpp"

namespace zlane::python {
namespace {

/// A `Readable`, and what it takes to call Python from inside the library. For one thread at a time.
class Input {
public:
    static Input host(Span span) { return Input(Readable::host(bytes_of(span))); }

    static Input device(const Owned<Device>& device, Span span) {
        return Input(must(Readable::device(*device, span)));
    }

    /// A file is a function `(position, memoryview) -> count`. Each call is given that anew, so that nothing
    /// here holds a Python object which the garbage collector cannot see.
    static Input file(std::uint64_t size) {
        const auto call = std::make_shared<Call>();
        const auto read_at = [call](std::uint64_t position, WritableBytes to) {
            return call->read(position, to);
        };
        return Input(Readable::function(read_at, size), call);
    }

    [[nodiscard]] const Readable& readable() const { return readable_; }

    /// Does `work` without the GIL. An exception from `read_at` comes out of this, in place of the result.
    template <class Work>
    auto run(nb::handle read_at, const Work& work) const {
        call_->read_at = read_at;
        call_->released.emplace();
        auto result = work();
        call_->released.reset();
        if (call_->raised) std::rethrow_exception(std::exchange(call_->raised, nullptr));
        return result;
    }

private:
    struct Call {
        nb::handle read_at;
        std::optional<GilReleased> released;
        std::exception_ptr raised;

        Result<std::size_t> read(std::uint64_t position, WritableBytes to) {
            released.reset();
            std::size_t count = 0;
            try {
                const nb::object view = nb::steal(
                    PyMemoryView_FromMemory(static_cast<char*>(to.data), Py_ssize_t(to.size), PyBUF_WRITE));
                if (!view) throw nb::python_error();
                count = nb::cast<std::size_t>(call_python(read_at, nb::int_(position), view));
            } catch (const std::exception&) {
                raised = std::current_exception();
            }
            released.emplace();
            if (raised) return Status(Code::unreadable, {});
            return count;
        }
    };

    explicit Input(Readable readable, std::shared_ptr<Call> call = std::make_shared<Call>())
        : readable_(std::move(readable)), call_(std::move(call)) {}

    Readable readable_;
    std::shared_ptr<Call> call_;
};

nb::list frames_of(const Input& input, nb::handle read_at, Trailing trailing) {
    const FrameList list = input.run(read_at, [&] { return read_frames(input.readable(), trailing); });
    must(list.status);
    nb::list frames;
    for (const FrameInfo& frame : list.frames) {
        frames.append(nb::make_tuple(frame.position, frame.size, frame.skippable, frame.content_size,
                                     frame.window_bytes, frame.dictionary_id, frame.checksum));
    }
    return frames;
}

std::uint64_t frames_end(const Input& input, nb::handle read_at) {
    return must(input.run(read_at, [&] { return end_of_frames(input.readable()); }));
}

struct Ranges {
    Input input;
    RangeReader reader;
};

Owned<Ranges> open_ranges(const Owned<Device>& device, const Input& input, nb::handle read_at,
                          std::uint64_t memory_budget, std::uint64_t max_output_bytes, bool verify,
                          Trailing trailing, SeekTableUse seek_table, OptionalDictionaries dictionaries) {
    const RangeOptions options{.memory_budget = memory_budget,
                               .max_output_bytes = max_output_bytes,
                               .verify_checksums = verify,
                               .dictionaries = or_none(dictionaries),
                               .trailing = trailing,
                               .seek_table = seek_table};
    const auto open = [&, &opened = *device] { return RangeReader::open(opened, input.readable(), options); };
    return Owned(Ranges{input, must(input.run(read_at, open))});
}

std::size_t read_range(const Owned<Ranges>& self, nb::handle read_at, std::uint64_t position, Span host,
                       std::size_t needed) {
    return must(self->input.run(read_at, [&, &reader = self->reader] {
        return reader.read_some(position, writable_bytes_of(host), needed);
    }));
}

std::uint64_t reach_position(const Owned<Ranges>& self, nb::handle read_at, std::uint64_t position) {
    return must(self->input.run(read_at, [&, &reader = self->reader] { return reader.reach(position); }));
}

}  // namespace

void bind_seeking(nb::module_& module) {
    nb::enum_<SeekTableUse>(module, "SeekTableUse")
        .value("check", SeekTableUse::check)
        .value("trust", SeekTableUse::trust)
        .value("ignore", SeekTableUse::ignore);
    nb::class_<Input>(module, "Input")
        .def_static("host", Input::host)
        .def_static("device", Input::device)
        .def_static("file", Input::file)
        .def("frames", frames_of, nb::arg().none(), nb::arg())
        .def("end_of_frames", frames_end, nb::arg().none());
    nb::class_<Owned<Ranges>>(module, "RangeReader")
        .def_static("open", open_ranges, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                    nb::arg(), nb::arg(), nb::arg().none())
        .def("read_some", read_range)
        .def("reach", reach_position);
}

}  // namespace zlane::python
