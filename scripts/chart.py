#!/usr/bin/env python3
"""Draws throughput against frame size as SVG, from the output of `zlane-bench --corpus CORPUS --json`."""

import argparse
import json
import math
from pathlib import Path

# The rows that differ only in the size of their frames.
WORKLOADS = {
    "general-4k": "4 KiB",
    "general-64k": "64 KiB",
    "general-1m": "1 MiB",
    "general-16m": "16 MiB",
    "one-file": "1 GiB",
}
LINES = {
    "cuda:0": ("zlane, CUDA", "#0072b2"),
    "vulkan:0": ("zlane, Vulkan", "#009e73"),
    "nvcomp": ("nvCOMP", "#d55e00"),
    "libzstd": ("libzstd, all cores", "#777777"),
}
LEFT, RIGHT, TOP, BOTTOM = 60, 620, 40, 300
STEP = 50  # GB/s between grid lines.


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(frame_bytes: dict[str, float], speeds: dict[str, dict[str, float]]) -> str:
    logs = {name: math.log2(size) for name, size in frame_bytes.items()}
    least, most = min(logs.values()), max(logs.values())
    x = {name: LEFT + (log - least) / (most - least) * (RIGHT - LEFT) for name, log in logs.items()}
    ceiling = STEP * math.ceil(max(max(line.values()) for line in speeds.values()) / STEP)

    def y(speed: float) -> float:
        return BOTTOM - speed / ceiling * (BOTTOM - TOP)

    parts = [text(LEFT, TOP - 18, "GB/s of output for 1 GiB of content, by frame size", "start")]
    for speed in range(0, ceiling + 1, STEP):
        parts.append(f'<path d="M{LEFT} {y(speed):.0f}H{RIGHT}" stroke="#dddddd"/>')
        parts.append(text(LEFT - 10, y(speed) + 4, str(speed), "end"))
    parts += [text(x[name], BOTTOM + 22, label) for name, label in WORKLOADS.items()]
    for place, (contender, line) in enumerate(speeds.items()):
        label, colour = LINES[contender]
        points = [(x[name], y(speed)) for name, speed in line.items()]
        joined = " ".join(f"{px:.0f},{py:.0f}" for px, py in points)
        parts.append(f'<polyline points="{joined}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{px:.0f}" cy="{py:.0f}" r="3" fill="{colour}"/>' for px, py in points]
        parts.append(text(RIGHT, TOP + 20 + 18 * place, label, "end", colour))
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="340" {font}>'
    return "\n".join([head, '<rect width="660" height="340" fill="white"/>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    rows = {row["workload"]: row for row in json.loads(arguments.results.read_text())["rows"]}
    if missing := [name for name in WORKLOADS if name not in rows]:
        parser.error(f"{arguments.results} lacks {', '.join(missing)}")
    speeds = {
        contender: {name: rows[name]["results"][contender]["gigabytes_per_second"] for name in WORKLOADS}
        for contender in LINES
        if all(contender in rows[name]["results"] for name in WORKLOADS)
    }
    frame_bytes = {name: rows[name]["output_bytes"] / rows[name]["items"] for name in WORKLOADS}
    arguments.chart.write_text(draw(frame_bytes, speeds))


if __name__ == "__main__":
    main()
