"""python -m lowering KERNEL.spv OUTPUT: writes OUTPUT.wgsl, and OUTPUT.facts for cmake/Embed.cmake.

With --hlsl it writes OUTPUT.hlsl instead.
"""

import argparse
import dataclasses
import pathlib
import sys

from . import hlsl_values, wgsl_values
from .calls import Signature, simplify_calls
from .halfwords import store_whole_words
from .hlsl import write_hlsl
from .pointers import lower_pointers
from .resources import Resources, mark_provenances
from .spirv import Module, UnsupportedError
from .structure import remove_phis
from .wgsl import write_wgsl

DIALECT = pathlib.Path(__file__).parents[2] / "src/dialect"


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


def read_prelude(language: str) -> dict[str, str]:
    return {
        path.stem: path.read_text(encoding="utf-8") for path in (DIALECT / language).glob(f"*.{language}")
    }


def lower_onto(module: Module, prelude: dict[str, set[Signature]]) -> bool:
    """`prelude` has the functions of each of its files. Tells whether the kernel uses waves."""
    simplify_calls(module, set().union(*prelude.values()))
    lower_pointers(module)
    store_whole_words(module)
    for function in module.functions.values():
        remove_phis(module, function)
    return not module.prelude_calls().isdisjoint(
        name for name, _ in prelude["waves"] | prelude.get("rows", set())
    )


def lower(module: Module) -> Lowered:
    texts = read_prelude("wgsl")
    del texts["wide"]  # A kernel sees the same functions in it as in "pairs".
    uses_waves = lower_onto(module, {name: wgsl_values.signatures_in(text) for name, text in texts.items()})
    resources = mark_provenances(module, wgsl_values.provenances_argument)
    return Lowered(write_wgsl(module), resources, uses_waves)


def lower_to_hlsl(module: Module) -> str:
    """A whole shader, with as much of the prelude as it needs."""
    texts = read_prelude("hlsl")
    uses_waves = lower_onto(module, {name: hlsl_values.signatures_in(text) for name, text in texts.items()})
    mark_provenances(module, hlsl_values.provenances_argument)
    # Only with this does a group publish what another waits for. A relaxed load alone may give an old value.
    races = "store32_relaxed" in module.prelude_calls()
    facts = f"#define GROUP_THREADS {module.threads}\n#define GROUPS_RACE {int(races)}\n"
    parts = ("numbers", "memory", "groups", "waves" if uses_waves else "no_waves")
    return "\n".join([facts, *(texts[part] for part in parts), write_hlsl(module)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lowering", description=__doc__)
    parser.add_argument("kernel", type=pathlib.Path)
    parser.add_argument("output")
    parser.add_argument("--spirv-dis", default="spirv-dis")
    parser.add_argument("--hlsl", action="store_true")
    options = parser.parse_args()
    try:
        module = Module.disassemble(options.kernel, options.spirv_dis)
        if options.hlsl:
            files = {"hlsl": lower_to_hlsl(module)}
        else:
            lowered = lower(module)
            files = {"wgsl": lowered.wgsl, "facts": lowered.facts()}
    except UnsupportedError as error:
        sys.exit(f"{options.kernel.stem}: the lowering does not support {error}")
    for suffix, text in files.items():
        pathlib.Path(f"{options.output}.{suffix}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
