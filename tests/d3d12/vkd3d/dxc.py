#!/usr/bin/env python3
"""DXC with the changes that vkd3d 2.1 needs, for the build's command line. ZLANE_TEST_DXC is the real one."""

import os
import pathlib
import re
import subprocess
import sys


def split_wide_shared_arrays(hlsl):
    """vkd3d has no shared arrays of 64-bit numbers, so each becomes one of pairs."""
    for name in re.findall(r"^groupshared uint64_t (\w+)", hlsl, re.MULTILINE):
        hlsl = re.sub(rf"^({name}\[.*\]) = (.*);", r"\1 = as_pair(\2);", hlsl, flags=re.MULTILINE)
        hlsl = re.sub(rf"(?<!\n)(?<!uint64_t )\b{name}\[[^]]*\]", r"from_pair(\g<0>)", hlsl)
    helpers = """uint2 as_pair(uint64_t value) { return uint2(uint(value), uint(value >> 32)); }
        uint64_t from_pair(uint2 pair) { return uint64_t(pair.y) << 32 | pair.x; }\n"""
    return helpers + hlsl.replace("groupshared uint64_t", "groupshared uint2")


def load_arguments_first(hlsl):
    """vkd3d has no phi of a whole row of constants, which DXC makes where a loop loads one on two paths."""
    return hlsl.replace("call : register(b0);", "root : register(b0);\nstatic Call call = root;")


def isolate_phis(dxil):
    """vkd3d assigns a block's phis one by one, and before the branch that may not lead there.

    So each edge into a block with phis gets a block of its own, which first copies the values.
    """
    function = re.search(r"^define .*?\n(.*?)^}", dxil, re.MULTILINE | re.DOTALL)
    body = re.sub(r"^; <label>:(\d+).*", r"n\1:", function[1], flags=re.MULTILINE)
    body = re.sub(r"%(\d+)\b", r"%n\1", body)  # Numbered values would have to stay in order.
    _, *parts = re.split(
        r"^(\S+):.*\n", body if re.match(r"\S+:", body) else f"n0:\n{body}", flags=re.MULTILINE
    )
    blocks = dict(zip(parts[::2], parts[1::2], strict=True))

    edges = {label: {} for label in blocks}
    for target, code in blocks.items():
        for line, result, kind in re.findall(r"^(  (%\S+) = phi (\S+) .*)", code, re.MULTILINE):
            inputs = []
            for value, source in re.findall(r"\[ (\S+), %(\S+) \]", line):
                copy = f"{result}.from.{source}"
                edges[source].setdefault(target, {})[copy] = f"select i1 true, {kind} {value}, {kind} {value}"
                inputs.append(f"[ {copy}, %{source}.to.{target} ]")
            blocks[target] = blocks[target].replace(
                line, f"  {result} = phi {kind} {', '.join(dict.fromkeys(inputs))}"
            )

    text = []
    for source, code in blocks.items():
        rerouted = re.sub(
            r"label %([\w.-]+)",
            lambda to, at=source: f"label %{at}.to.{to[1]}" if to[1] in edges[at] else to[0],
            code,
        )
        text += [f"{source}:", rerouted]
        for target, copies in edges[source].items():
            text += [f"{source}.to.{target}:", *(f"  {name} = {copy}" for name, copy in copies.items())]
            text.append(f"  br label %{target}\n")
    return dxil[: function.start(1)] + "\n".join(text) + dxil[function.end(1) :]


def main():
    *options, _, output, source = sys.argv[1:]
    dxc = os.environ["ZLANE_TEST_DXC"]
    hlsl, listing = pathlib.Path(f"{output}.hlsl"), pathlib.Path(f"{output}.ll")
    hlsl.write_text(load_arguments_first(split_wide_shared_arrays(pathlib.Path(source).read_text())))
    subprocess.run([dxc, *options, "-Fo", listing, hlsl], check=True)
    listing.write_text(isolate_phis(listing.read_text().rstrip("\0")))
    subprocess.run([dxc, "-Fo", output, listing], check=True)


if __name__ == "__main__":
    main()
