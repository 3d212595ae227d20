"""python -m lowering KERNEL.spv OUTPUT: writes OUTPUT.wgsl, and OUTPUT.facts for cmake/Embed.cmake."""

import argparse
import dataclasses
import pathlib
import sys

from .calls import simplify_calls
from .pointers import lower_pointers
from .resources import Resources, find_resources
from .spirv import Module, UnsupportedError
from .wgsl import write_wgsl
from .wgsl_values import signatures_in

PRELUDE = pathlib.Path(__file__).parents[2] / "src/dialect/wgsl"


@dataclasses.dataclass
class Lowered:
    wgsl: str
    resources: Resources
    uses_waves: bool

    def facts(self) -> str:
        """As C++: the members of zlane::detail::Lowered that follow the text."""
        arguments = ", ".join(
            f"{{{offset}, Touch::{access.name.lower()}}}"
            for offset, access in self.resources.arguments.items()
        )
        stored = f"Touch::{self.resources.stored.name.lower()}"
        return f"{{{{{arguments}}}}}, {stored}, {str(self.uses_waves).lower()}"


def lower(module: Module) -> Lowered:
    prelude = {path.stem: signatures_in(path.read_text(encoding="utf-8")) for path in PRELUDE.glob("*.wgsl")}
    simplify_calls(module, set().union(*prelude.values()))
    lower_pointers(module)
    resources = find_resources(module)
    called = {
        instruction.operands[0]
        for function in module.functions.values()
        for instruction in function.instructions()
        if instruction.op == "Dialect"
    }
    return Lowered(write_wgsl(module), resources, any(name in called for name, _ in prelude["waves"]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lowering", description=__doc__)
    parser.add_argument("kernel", type=pathlib.Path)
    parser.add_argument("output")
    parser.add_argument("--spirv-dis", default="spirv-dis")
    options = parser.parse_args()
    try:
        lowered = lower(Module.disassemble(options.kernel, options.spirv_dis))
    except UnsupportedError as error:
        sys.exit(f"{options.kernel.stem}: the lowering does not support {error}")
    pathlib.Path(f"{options.output}.wgsl").write_text(lowered.wgsl, encoding="utf-8")
    pathlib.Path(f"{options.output}.facts").write_text(lowered.facts(), encoding="utf-8")


if __name__ == "__main__":
    main()
