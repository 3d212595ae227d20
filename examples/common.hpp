// What the examples share. zlane's errors are values; these programs turn them into exceptions.
#pragma once

#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <zlane/zlane.hpp>

namespace example {

using Data = std::vector<std::uint8_t>;

inline void require(bool condition, const std::string& otherwise) {
    if (!condition) throw std::runtime_error(otherwise);
}

inline void must(const zlane::Status& status) { require(static_cast<bool>(status), status.message()); }

template <class T>
T must(zlane::Result<T> result) {
    must(result.status());
    return *std::move(result);
}

inline Data read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    require(file.is_open(), "cannot open " + path);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// For checking a GPU's work.
inline Data decode_on_cpu(zlane::Bytes compressed) {
    return must(zlane::decompress(must(zlane::Device::open("cpu")), compressed));
}

inline int report(const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

}  // namespace example
