// cuda_graph FILE.zst...: captures an upload, a decode and a download in one CUDA graph, and replays it for
// each batch of files.
#include <cuda_runtime_api.h>

#include <span>
#include <zlane/cuda.hpp>

#include "common.hpp"

using namespace example;

constexpr std::uint32_t batch_size = 4;

void must(cudaError_t error) {
    require(error == cudaSuccess, std::string("CUDA: ") + cudaGetErrorString(error));
}

/// An array in pinned host memory, and another on the GPU.
template <class T>
struct Mirrored {
    explicit Mirrored(std::size_t count) : bytes(count * sizeof(T)) {
        must(cudaMallocHost(reinterpret_cast<void**>(&host), bytes));
        must(cudaMalloc(&gpu, bytes));
    }
    Mirrored(const Mirrored&) = delete;
    ~Mirrored() {
        cudaFree(gpu);
        cudaFreeHost(host);
    }

    [[nodiscard]] zlane::Address address() const { return reinterpret_cast<zlane::Address>(gpu); }
    void upload(cudaStream_t stream) { must(cudaMemcpyAsync(gpu, host, bytes, cudaMemcpyDefault, stream)); }
    void download(cudaStream_t stream) { must(cudaMemcpyAsync(host, gpu, bytes, cudaMemcpyDefault, stream)); }

    std::size_t bytes;
    T* host = nullptr;
    void* gpu = nullptr;
};

/// Limits that admit any one of the files.
zlane::Limits slot_for(std::span<const Data> files) {
    zlane::Limits slot{1, 1, 1};
    for (const Data& file : files) {
        const zlane::Limits one = zlane::measure(file);
        slot = {1,
                std::max(slot.input_bytes, one.input_bytes),
                std::max(slot.output_bytes, one.output_bytes),
                std::max(slot.blocks, one.blocks),
                std::max(slot.sequences, one.sequences),
                std::max(slot.literals, one.literals)};
    }
    return slot;
}

void decode_in_batches(std::span<const Data> files) {
    must(cudaSetDevice(0));
    const zlane::Device device = must(zlane::cuda::adopt());
    must(zlane::prepare_decode(device));

    const zlane::Limits slot = slot_for(files);
    zlane::Limits limits = slot;
    for (std::uint32_t i = 1; i < batch_size; ++i) limits = limits + slot;
    const zlane::Buffer scratch = must(device.allocate(must(zlane::decode_scratch_bytes(device, limits))));
    Mirrored<std::uint8_t> input(limits.input_bytes), output(limits.output_bytes);
    Mirrored<zlane::Item> items(batch_size);
    Mirrored<zlane::ItemResult> results(batch_size);
    Mirrored<std::uint32_t> count(1);

    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    must(cudaStreamCreate(&stream));
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    input.upload(stream);
    items.upload(stream);
    count.upload(stream);
    zlane::Commands commands = must(zlane::cuda::commands(device, stream));
    const zlane::Batch batch{items.address(), results.address(),
                             zlane::Count::on_device(count.address(), batch_size)};
    must(zlane::decode(commands, batch, limits, scratch));
    output.download(stream);
    results.download(stream);
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphInstantiateWithFlags(&replay, graph, 0));

    for (std::size_t first = 0; first < files.size(); first += batch_size) {
        *count.host = static_cast<std::uint32_t>(std::min<std::size_t>(batch_size, files.size() - first));
        for (std::uint32_t i = 0; i < *count.host; ++i) {
            const Data& file = files[first + i];
            std::copy(file.begin(), file.end(), input.host + i * slot.input_bytes);
            items.host[i] = {input.address() + i * slot.input_bytes, file.size(),
                             output.address() + i * slot.output_bytes, slot.output_bytes};
        }
        must(cudaGraphLaunch(replay, stream));
        must(cudaStreamSynchronize(stream));

        for (std::uint32_t i = 0; i < *count.host; ++i) {
            must(zlane::to_status(results.host[i]));
            const std::uint8_t* content = output.host + i * slot.output_bytes;
            require(Data(content, content + results.host[i].size) == decode_on_cpu(files[first + i]),
                    "the content differs from the CPU's");
        }
    }
    must(cudaGraphExecDestroy(replay));
    must(cudaGraphDestroy(graph));
    must(cudaStreamDestroy(stream));
    std::cout << files.size() << " files decoded by one graph on " << device.info().name << '\n';
}

int main(int argc, char** argv) try {
    require(argc > 1, "usage: cuda_graph FILE.zst...");
    std::vector<Data> files;
    std::transform(argv + 1, argv + argc, std::back_inserter(files), read_file);
    decode_in_batches(files);
} catch (const std::exception& error) {
    return report(error);
}
