"""Has DXC compile a kernel's HLSL, once for each build.

DXIL has no specialisation constants. So the library holds a few builds of each kernel, each with a row of
dialect/tuning.hpp and a wave size, and backends/d3d12/capabilities.cpp picks one for the device.

    python -m lowering.dxil table OUTPUT.hpp BUILD...                 the list of builds, as C++
    python -m lowering.dxil kernel OUTPUT BUILD... --dxc DXC          OUTPUT.hlsl to OUTPUT.BUILD.dxil

A build is named ROW-LANES, or ROW-LANES-pinned for one that asks shader model 6.6 for that wave size.
"""

import argparse
import dataclasses
import pathlib
import re
import shutil
import subprocess
import sys

DIALECT = pathlib.Path(__file__).parents[2] / "src/dialect"


def columns_of(row: str) -> dict[str, tuple[str, str]]:
    """The id and the value of each column that kernels read. The C++ of `table` checks the values."""
    table = (DIALECT / "tuning.hpp").read_text(encoding="utf-8")
    values = dict(re.findall(r"std::uint32_t (\w+) = ([^;]+);", table))
    changes = re.search(rf"VendorTuning {row}_tuning\b(.*?);\n\n", table, re.DOTALL)
    if not changes:
        sys.exit(f"dialect/tuning.hpp has no row named {row}")
    values |= re.findall(r"row\.(\w+) = ([^;]+);", changes[1])
    listed = (DIALECT / "tuning_columns.h").read_text(encoding="utf-8")
    return {name: (number, values[name]) for number, name in re.findall(r"COLUMN\((\d+), (\w+)", listed)}


@dataclasses.dataclass
class Build:
    name: str
    row: str
    lanes: int
    pinned: bool

    @classmethod
    def named(cls, name: str) -> "Build":
        parts = re.fullmatch(r"([a-z]+)-(4|8|16|32)(-pinned)?", name)
        if not parts:
            raise argparse.ArgumentTypeError(f"{name} is not like amd-32 or amd-32-pinned")
        return cls(name, parts[1], int(parts[2]), bool(parts[3]))

    @property
    def tuning(self) -> str:
        """NVIDIA's row has a form of its own for Direct3D 12."""
        return "nvidia_d3d12" if self.row == "nvidia" else self.row

    def macros(self) -> dict[str, str]:
        """The numbers are the constant_ids of dialect/glsl.glsl and dialect/tuning.glsl."""
        return {
            "PINNED": str(int(self.pinned)),
            "CONSTANT_0": str(self.lanes),
            "CONSTANT_1": "32768",  # SHARED_BYTES: Direct3D allows no more.
            "CONSTANT_16": str(int(self.row == "nvidia")),
            "CONSTANT_18": "1",  # WRITTEN_OUT_REPEATS
            "CONSTANT_20": "0",  # FORWARD_PROGRESS
            "CONSTANT_21": "0",  # BYTE_STORES
            **{f"CONSTANT_{number}": f"({value})" for number, value in columns_of(self.tuning).values()},
        }


def table(builds: list[Build]) -> str:
    rows = (f"{{{each.tuning}_tuning, {each.lanes}, {str(each.pinned).lower()}}}" for each in builds)
    checks = (
        f"static_assert({row}_tuning.{name} == {value});\n"
        for row in dict.fromkeys(each.tuning for each in builds)
        for name, (_, value) in columns_of(row).items()
    )
    return f"inline constexpr Build builds[] = {{{', '.join(rows)}}};\n{''.join(checks)}"


def compile_kernel(stem: str, builds: list[Build], dxc: list[str]) -> None:
    """Builds that differ in nothing that the kernel uses are compiled once."""
    source = pathlib.Path(f"{stem}.hlsl")
    used = set(re.findall(r"PINNED|CONSTANT_\d+", source.read_text(encoding="utf-8")))
    made: dict[tuple[str, ...], str] = {}
    for build in builds:
        output = f"{stem}.{build.name}.dxil"
        model = "cs_6_6" if build.pinned and "PINNED" in used else "cs_6_0"
        macros = (f"-D{name}={value}" for name, value in build.macros().items() if name in used)
        options = ("-T", model, "-HV", "2018", "-Gis", "-no-warnings", *macros)  # -Gis: floats as written.
        if options in made:
            shutil.copyfile(made[options], output)
        elif subprocess.run([*dxc, *options, "-Fo", output, source], check=False).returncode != 0:
            sys.exit(f"DXC cannot compile {source.name} for {build.name}")
        made[options] = output


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lowering.dxil", description=__doc__)
    parser.add_argument("job", choices=["table", "kernel"])
    parser.add_argument("output")
    parser.add_argument("builds", nargs="+", type=Build.named)
    parser.add_argument("--dxc", nargs="+", default=["dxc"])
    options = parser.parse_args()
    if options.job == "table":
        pathlib.Path(options.output).write_text(table(options.builds), encoding="utf-8")
    else:
        compile_kernel(options.output, options.builds, options.dxc)


if __name__ == "__main__":
    main()
