"""binary_test.py PREFIX: an installed shared zlane, as a foreign program sees it through ctypes.

interface.txt holds every function, struct and constant. A release may add lines to it, and fields at the end
of a struct that begins with struct_size. With --write, this prints what the file would now hold.
"""
# ruff: noqa: PT009 (it runs on the system's Python, without pytest)

import ctypes
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PREFIX = Path(sys.argv.pop(1))
LIBRARY = next(PREFIX.rglob("libzlane.so"))
HEADERS = re.sub(
    r"//.*", "", "".join(path.read_text() for path in sorted(PREFIX.glob("include/zlane/c/*.h")))
)
FUNCTIONS = {
    name: (result, [" ".join(parameter.split()) for parameter in parameters.split(",")])
    for result, name, parameters in re.findall(r"ZLANE_C_API ([\w ]+\*?)\s(zlane_\w+)\(([^;]*)\);", HEADERS)
}
STRUCTS = {
    name: [
        re.search(r"\(\*(\w+)\)|(\w+)$", field.strip()).group(0).strip("(*)")
        for field in body.split(";")[:-1]
    ]
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", HEADERS, re.S)
}
CONSTANTS = re.findall(r"ZLANE_\w+", " ".join(re.findall(r"enum \{(.*?)\}", HEADERS, re.S)))
INVALID_ARGUMENT, DEVICE_UNAVAILABLE = 64, 65

zlane = ctypes.CDLL(str(LIBRARY))
zlane.zlane_last_error.restype = ctypes.c_char_p


def type_of(parameter):
    return re.sub(r" ?\b\w+$", "", parameter) or parameter


def interface():
    """A C program prints the layouts. Padding, where a new field could hide, fails to compile."""
    lines = [f'printf("{name} = %d\\n", {name});' for name in CONSTANTS]
    for name, fields in STRUCTS.items():
        lines.append(f'printf("{name}, %zu bytes:", sizeof({name}));')
        lines += [f'printf(" {field}@%zu", offsetof({name}, {field}));' for field in fields] + ['puts("");']
    for macro in re.findall(r"#define (ZLANE_\w+)_INIT", HEADERS):
        lines.append(f"{{ {macro.lower()} x = {macro}_INIT; if (x.struct_size != sizeof x) return 1; }}")
    source = "#include <stdio.h>\n#include <zlane/zlane.h>\nint main(void) {\n" + "\n".join(lines) + "\n}\n"
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wpadded", "-Werror", f"-I{PREFIX}/include"]
        subprocess.run(
            ["cc", *flags, "-x", "c", "-", "-o", f"{folder}/p"], input=source, text=True, check=True
        )
        text = subprocess.check_output(f"{folder}/p", text=True)
    for name, (result, parameters) in FUNCTIONS.items():
        text += f"{result} {name}({', '.join(map(type_of, parameters))})\n"
    return text


class Span(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_uint64) for name in ("address", "size", "buffer", "offset"))


def words(*values):
    """A struct whose fields pack into these 64-bit words, after its struct_size."""
    return (ctypes.c_uint64 * (len(values) + 1))(8 * (len(values) + 1), *values)


def made_by(function, *arguments):
    handle = ctypes.c_void_p()
    assert function(*arguments, ctypes.byref(handle)) == 0, zlane.zlane_last_error()
    return handle


class Interface(unittest.TestCase):
    maxDiff = None

    def test_it_is_what_was_released(self):
        self.assertEqual(interface(), Path(__file__).with_name("interface.txt").read_text())

    def test_the_library_exports_just_the_declared_functions(self):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
        self.assertEqual(set(re.findall(r" T (zlane_\w+)", symbols)), set(FUNCTIONS))

    def test_decoding(self):
        content = b"ctypes " * 9999
        frame = subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout
        device = made_by(zlane.zlane_device_open, b"cpu", words(0))
        output, size = ctypes.create_string_buffer(len(content)), ctypes.c_uint64()
        for length, code in ((len(frame), 0), (len(frame) - 1, 2)):
            sizes = map(ctypes.c_size_t, (len(output), length))
            options = words(1, 2**64 - 1, 0)
            found = zlane.zlane_decompress_into(
                device, output, next(sizes), frame, next(sizes), options, ctypes.byref(size)
            )
            self.assertEqual(found, code)
            if code == 0:
                self.assertEqual((size.value, output.raw), (len(content), content))
        self.assertIn(b"truncated", zlane.zlane_last_error())
        zlane.zlane_device_destroy(device)


class Refusals(unittest.TestCase):
    """Every function, with sound arguments but for one."""

    MAY_BE_NULL = re.compile(r"\b(user|should_stop|context)$|CUstream_st")

    @classmethod
    def setUpClass(cls):
        text = Path(__file__).with_name("interface.txt").read_text()
        cls.sizes = {name: int(size) for name, size in re.findall(r"(\w+), (\d+) bytes: struct_size", text)}
        device = made_by(zlane.zlane_device_open, b"cpu", words(0))
        cls.handles = {
            "zlane_device": device,
            "zlane_commands": made_by(zlane.zlane_commands_create, device, 0),
            "zlane_loader": made_by(zlane.zlane_loader_create, device, words(0)),
            "zlane_asset_loader": made_by(zlane.zlane_asset_loader_create, device, words(2 << 20, 1, 0, 0)),
            "zlane_readable": made_by(zlane.zlane_readable_host, None, ctypes.c_size_t(0)),
        }

    def sound(self, parameter):
        """None if that takes a handle which is not at hand."""
        kind = type_of(parameter).removeprefix("const ")
        if kind == "zlane_span":
            return Span()
        if "*" not in kind:
            return ctypes.c_uint64(0)
        if kind[:-1] in self.sizes:
            return words(*[0] * (self.sizes[kind[:-1]] // 8 - 1))
        is_handle = kind.startswith("zlane_") and not kind.endswith("**") and kind[:-1] not in STRUCTS
        return self.handles.get(kind[:-1]) if is_handle else ctypes.create_string_buffer(256)

    def each_parameter(self):
        """This build has no GPU backend, and their functions fail before they look at a handle."""
        for name, (result, parameters) in FUNCTIONS.items():
            if result == "zlane_code" and not re.match("zlane_(cuda|vulkan|d3d12|webgpu)_", name):
                for index, parameter in enumerate(parameters):
                    yield name, index, parameter, [self.sound(each) for each in parameters]

    def test_nothing_but_nulls(self):
        for name, (result, parameters) in FUNCTIONS.items():
            if result in ("zlane_code", "void"):
                with self.subTest(name):
                    code = getattr(zlane, name)(
                        *[
                            Span() if type_of(each) == "zlane_span" else ctypes.c_uint64(0)
                            for each in parameters
                        ]
                    )
                    self.assertTrue(result == "void" or code in (INVALID_ARGUMENT, DEVICE_UNAVAILABLE))

    def test_one_null(self):
        for name, index, parameter, arguments in self.each_parameter():
            following = [*FUNCTIONS[name][1], ""][index + 1]
            is_array = following.startswith("size_t ") and not following.endswith("index")
            if (
                "*" not in parameter
                or self.MAY_BE_NULL.search(parameter)
                or is_array
                or name == "zlane_shuffle_texture"
            ):
                continue
            arguments[index] = None
            with self.subTest(name, parameter=parameter):
                self.assertEqual(getattr(zlane, name)(*arguments), INVALID_ARGUMENT)

    def test_a_wrong_size(self):
        tried = set()
        for name, index, parameter, arguments in self.each_parameter():
            struct = type_of(parameter).removeprefix("const ")[:-1]
            if struct not in self.sizes or None in arguments:
                continue
            tried.add(struct)
            for size in (0, self.sizes[struct] - 8, self.sizes[struct] + 8):
                arguments[index][0] = size
                with self.subTest(name, parameter=parameter):
                    self.assertEqual(getattr(zlane, name)(*arguments), INVALID_ARGUMENT)
                    self.assertIn(f"struct_size of {size},".encode(), zlane.zlane_last_error())
        self.assertGreater(len(tried), 25)


if __name__ == "__main__":
    if "--write" in sys.argv:
        print(interface(), end="")
    else:
        unittest.main()
