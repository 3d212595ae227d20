// decompress_c FILE.zst OUTPUT: the C API. The loader reads and decodes the file, into memory that the host
// sees.
#include <stdio.h>
#include <zlane/zlane.h>

static int write_file(const char* path, const void* data, size_t size) {
    FILE* file = fopen(path, "wb");
    if (!file) return 0;
    const int written = size == 0 || fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

int main(int argc, char** argv) {
    if (argc != 3) {
        fputs("usage: decompress_c FILE.zst OUTPUT\n", stderr);
        return 1;
    }
    const zlane_device_options device_options = ZLANE_DEVICE_OPTIONS_INIT;
    const zlane_loader_options loader_options = ZLANE_LOADER_OPTIONS_INIT;
    const zlane_source source = zlane_source_file(argv[1]);
    zlane_load load = ZLANE_LOAD_INIT;
    load.sources = &source;
    load.source_count = 1;
    load.destination.memory = ZLANE_MEMORY_HOST;

    zlane_device* device = NULL;
    zlane_loader* loader = NULL;
    zlane_loaded* loaded = NULL;
    zlane_buffer* content = NULL;
    zlane_span span = {0};
    void* data = NULL;
    int failed = zlane_device_open("auto", &device_options, &device) ||
                 zlane_loader_create(device, &loader_options, &loader) ||
                 zlane_loader_run(loader, &load, NULL, NULL, &loaded) || zlane_loaded_status(loaded) ||
                 zlane_loaded_take_content(loaded, &content) || zlane_buffer_span(content, &span) ||
                 zlane_buffer_data(content, &data);
    if (failed) {
        fprintf(stderr, "%s\n", zlane_last_error());
    } else if (!write_file(argv[2], data, (size_t)span.size)) {
        perror("cannot write the output");
        failed = 1;
    }

    zlane_buffer_destroy(content);
    zlane_loaded_destroy(loaded);
    zlane_loader_destroy(loader);
    zlane_device_destroy(device);
    return failed;
}
