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


def name_values(body):
    """Numbered values and blocks would have to stay in order."""
    body = re.sub(r"^; <label>:(\d+).*", r"n\1:", body, flags=re.MULTILINE)
    body = re.sub(r"%(\d+)\b", r"%n\1", body)
    return body if re.match(r"\S+:", body) else f"n0:\n{body}"


def reload_constants(body):
    """vkd3d has no phi of a row of constants, which DXC makes where two paths load one. Each use loads it."""
    for line, row in re.findall(r"^(  (%\w+) = phi %dx.types.CBufRet.*\n)", body, re.MULTILINE):
        (load,) = {re.search(rf"  {value} = (call .*)", body)[1] for value in re.findall(r"\[ (%\w+),", line)}
        use = rf"  (%\w+) = (extractvalue \S+) {row},"
        body = re.sub(use, rf"  \1.row = {load}\n  \1 = \2 \1.row,", body.replace(line, ""))
    return body


def isolate_phis(body):
    """vkd3d assigns a block's phis one by one, and before the branch that may not lead there.

    So each edge into a block with phis gets a block of its own, which first copies the values.
    """
    _, *parts = re.split(r"^(\S+):.*\n", body, flags=re.MULTILINE)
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
    return "\n".join(text)


def main():
    *options, _, output, source = sys.argv[1:]
    dxc = os.environ["ZLANE_TEST_DXC"]
    hlsl, listing = pathlib.Path(f"{output}.hlsl"), pathlib.Path(f"{output}.ll")
    hlsl.write_text(split_wide_shared_arrays(pathlib.Path(source).read_text()))
    subprocess.run([dxc, *options, "-Fo", listing, hlsl], check=True)
    before, body, after = re.fullmatch(
        r"(.*?\ndefine .*?\n)(.*?\n)(}\n.*?)\0*", listing.read_text(), re.DOTALL
    ).groups()
    listing.write_text(before + isolate_phis(reload_constants(name_values(body))) + after)
    subprocess.run([dxc, "-Fo", output, listing], check=True)


if __name__ == "__main__":
    main()
