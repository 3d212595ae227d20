// As much of DXC's command line as the build uses, for a dxcompiler.dll that comes without one. It runs
// under Wine, and the DLL lies beside it.
//
//     dxc.exe [OPTION...] -Fo OUTPUT SOURCE
//
// An OUTPUT that ends in .ll gets the DXIL as text. A SOURCE that does is assembled, validated and signed.
#include <unknwn.h>
#include <windows.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>

namespace {

// mingw-w64 has no dxcapi.h. These are the first methods of its interfaces, in their order.

struct Text {
    const void* data;
    SIZE_T size;
    UINT code_page;
};
struct Blob : IUnknown {
    virtual void* data() = 0;
    virtual SIZE_T size() = 0;
};
struct Outcome : IUnknown {
    static constexpr auto id = L"{CEDB484A-D4E9-445A-B991-CA21CA157DC2}";
    virtual HRESULT status(HRESULT* status) = 0;
    virtual HRESULT product(Blob** product) = 0;
    virtual HRESULT errors(Blob** errors) = 0;
};
struct Compiler : IUnknown {
    static constexpr auto maker = L"{73E22D93-E6CE-47F3-B5BF-F0664F39C1B0}";
    static constexpr auto id = L"{228B4687-5A6A-4730-900C-9702B2203F54}";
    virtual HRESULT compile(const Text*, wchar_t** options, UINT count, void* includes, REFIID,
                            Outcome**) = 0;
    virtual HRESULT disassemble(const Text*, REFIID, Outcome**) = 0;
};
struct Utilities : IUnknown {
    static constexpr auto maker = L"{6245D6AF-66E0-48FD-80B4-4D271796748C}";
    static constexpr auto id = L"{E5204DC7-D18C-4C3C-BDFB-851673980FE7}";
    virtual HRESULT set_allocator() = 0;
    virtual HRESULT slice() = 0;
    virtual HRESULT read(const wchar_t* path, UINT* code_page, Blob** content) = 0;
};
struct Assembler : IUnknown {
    static constexpr auto maker = L"{D728DB68-F903-4F80-94CD-DCCF76EC7151}";
    static constexpr auto id = L"{091F7A26-1C1F-4948-904B-E6E3A8A771D5}";
    virtual HRESULT assemble(Blob* text, Outcome**) = 0;
};
struct Validator : IUnknown {
    static constexpr auto maker = L"{8CA3E215-F728-4CF3-8CDD-88AF917587A1}";
    static constexpr auto id = L"{A6E82BD2-1FD7-4826-9811-2857E797F49A}";
    virtual HRESULT validate(Blob* container, UINT signs_in_place, Outcome**) = 0;
};

void require(bool holds, const char* failure) {
    if (!holds) throw std::runtime_error(failure);
}

GUID guid_of(const wchar_t* text) {
    GUID guid{};
    IIDFromString(text, &guid);
    return guid;
}

template <class Interface>
Interface& create() {
    void* function =
        reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance"));
    require(function != nullptr, "dxcompiler.dll cannot be loaded");
    const auto create_instance = reinterpret_cast<HRESULT (*)(REFIID, REFIID, Interface**)>(function);
    Interface* made = nullptr;
    require(SUCCEEDED(create_instance(guid_of(Interface::maker), guid_of(Interface::id), &made)),
            "dxcompiler.dll lacks an interface");
    return *made;
}

/// Runs `step(Outcome**)`, and shows its messages.
template <class Step>
Blob* product_of(const Step& step) {
    Outcome* outcome = nullptr;
    HRESULT status = step(&outcome);
    require(SUCCEEDED(status), "dxcompiler.dll refused the call");
    Blob* blob = nullptr;
    if (SUCCEEDED(outcome->errors(&blob)) && blob)
        std::cerr << std::string(static_cast<char*>(blob->data()), blob->size()).c_str();
    outcome->status(&status);
    require(SUCCEEDED(status), "the shader has errors");
    outcome->product(&blob);
    return blob;
}

Blob* assemble(Blob* text) {
    Blob* container = product_of([&](Outcome** out) { return create<Assembler>().assemble(text, out); });
    product_of([&](Outcome** out) { return create<Validator>().validate(container, 1, out); });
    return container;
}

Blob* compile(Blob* hlsl, std::span<wchar_t*> options, bool as_text) {
    Compiler& compiler = create<Compiler>();
    const Text source{hlsl->data(), hlsl->size(), CP_UTF8};
    const GUID id = guid_of(Outcome::id);
    Blob* dxil = product_of([&](Outcome** out) {
        return compiler.compile(&source, options.data(), UINT(options.size()), nullptr, id, out);
    });
    const Text container{dxil->data(), dxil->size(), 0};
    return as_text ? product_of([&](Outcome** out) { return compiler.disassemble(&container, id, out); })
                   : dxil;
}

}  // namespace

int wmain(int count, wchar_t** words) try {
    const std::span arguments(words + 1, words + count);
    require(count > 3 && arguments.end()[-3] == std::wstring(L"-Fo"),
            "usage: dxc [OPTION...] -Fo OUTPUT SOURCE");
    const std::filesystem::path output = arguments.end()[-2];
    const std::filesystem::path source = arguments.back();
    Blob* blob = nullptr;
    require(SUCCEEDED(create<Utilities>().read(source.c_str(), nullptr, &blob)), "the source cannot be read");
    blob = source.extension() == ".ll"
               ? assemble(blob)
               : compile(blob, arguments.first(arguments.size() - 3), output.extension() == ".ll");
    std::ofstream file(output, std::ios::binary);
    file.write(static_cast<char*>(blob->data()), std::streamsize(blob->size())).flush();
    require(file.good(), "the output cannot be written");
    return 0;
} catch (const std::exception& error) {
    std::cerr << "dxc: " << error.what() << '\n';
    return 1;
}
