// zlane-write-shaders FOLDER: writes every kernel's WGSL as a browser gets it, for web/tests.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "webgpu/shader_forms.hpp"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: zlane-write-shaders FOLDER\n";
        return 1;
    }
    for (const auto& [name, text] :
         zlane::test::shader_forms({.name = {}, .driver = {}, .in_browser = true})) {
        if (!(std::ofstream(std::filesystem::path(argv[1]) / (name + ".wgsl")) << text)) return 1;
    }
}
