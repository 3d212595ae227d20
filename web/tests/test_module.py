import base64
import csv
import hashlib
import itertools
import json
import os
import pathlib
import random
import subprocess

import pytest
import zstandard

from conftest import WEB
from samples import compress, content_of, encoded

BROWSERS = {
    "webgpu": (),
    "no WebGPU": ("Navigator.prototype.gpu",),
    "no waiting": ("WebAssembly.Suspending", "WebAssembly.promising"),
}


@pytest.fixture(scope="module")
def pages(open_page):
    opened = {name: open_page("tests/page.html", without) for name, without in BROWSERS.items()}
    for page in opened.values():
        page.wait_for_function("window.zlane", polling=50)
    return opened


@pytest.fixture
def gpu(pages):
    return pages["webgpu"]


@pytest.fixture(params=["webgpu", "no WebGPU"])
def page(pages, request):
    return pages[request.param]


def decompress(page, data, options="{}"):
    """The content, or the error's code and message."""
    script = (
        f"data => zlane.decompress(bytes(data), {options}).then(c => c.toBase64(), e => [e.code, e.message])"
    )
    found = page.evaluate(script, encoded(data))
    return base64.b64decode(found) if isinstance(found, str) else tuple(found)


def test_the_device_is_named(pages):
    decoders = {name: page.evaluate("zlane.decoder") for name, page in pages.items()}
    assert [each["kind"] for each in decoders.values()] == ["webgpu", "cpu", "cpu"]
    assert "no GPUDevice" in decoders["no WebGPU"]["reason"]
    assert "Promise Integration" in decoders["no waiting"]["reason"]


def test_only_what_is_needed_is_built_and_in_the_background(open_page):
    page = open_page("tests/page.html")
    page.wait_for_function("window.zlane", polling=50)
    built = page.evaluate("zlane.createFill().then(() => pipelines)")
    assert {name for name in built["all"] if not name.startswith("probe")} == {"plan_fill", "fill_range"}
    assert built["blocking"] == []


def test_chromium_accepts_every_kernel(gpu, tmp_path):
    if "ZLANE_WRITE_SHADERS" not in os.environ:
        pytest.skip("ZLANE_WRITE_SHADERS does not name zlane-write-shaders")
    subprocess.run([os.environ["ZLANE_WRITE_SHADERS"], tmp_path], check=True)
    shaders = {path.stem: path.read_text() for path in tmp_path.glob("*.wgsl")}
    assert len(shaders) > 200
    shaders["unsound"] = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) "
    shaders["unsound"] += "{ if i == 0 { workgroupBarrier(); } }"
    script = """async shaders => {
        const faults = {};
        for (const [name, code] of Object.entries(JSON.parse(shaders))) {
            device.pushErrorScope("validation");
            device.createShaderModule({ code });
            const error = await device.popErrorScope();
            if (error) faults[name] = error.message;
        }
        return faults;
    }"""
    faults = gpu.evaluate(script, json.dumps(shaders))
    assert "uniform control flow" in faults.pop("unsound")
    assert faults == {}


@pytest.mark.parametrize("size", [0, 1, 5000, 300_000, 9_000_000])
def test_decompress(page, size):
    content = content_of(size)
    assert decompress(page, compress(content)) == content


def test_several_frames_and_none(page):
    skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab"
    assert decompress(page, compress(b"one ") + skippable + compress(b"two")) == b"one two"
    assert decompress(page, b"") == b""


def test_a_dictionary(page):
    trained = zstandard.train_dictionary(4000, [content_of(500, seed) for seed in range(200)])
    content = content_of(3000, 1000)
    frame = compress(content, dict_data=trained)
    assert decompress(page, frame, f"{{dictionary: bytes('{encoded(trained.as_bytes())}')}}") == content
    assert decompress(page, frame)[0] == "dictionary_needed"


def test_damage_is_named(page):
    content = content_of(200_000)
    frame = compress(content)
    wrong_sum = frame[:-1] + bytes([frame[-1] ^ 1])
    assert decompress(page, frame[:-9])[0] == "truncated"
    assert decompress(page, wrong_sum)[0] == "checksum_mismatch"
    assert decompress(page, wrong_sum, "{verifyChecksums: false}") == content
    assert decompress(page, b"<html>")[0] == "not_zstandard"
    assert decompress(page, frame, "{maxOutputBytes: 1000}")[0] == "output_too_small"
    assert decompress(page, frame, "{maxWindowBytes: 1000}")[0] == "window_too_large"
    assert decompress(page, frame, "{maxOutputBytes: -1}")[0] == "invalid_argument"
    assert page.evaluate("failureOf(() => zlane.decompress('text'))")[0] == "invalid_argument"


def test_streams_run_side_by_side_report_progress_and_abort(page):
    frame = compress(content_of(100_000))
    script = """async data => {
        const seen = [];
        const both = await Promise.all([
            zlane.decompress(new Blob([bytes(data)]), { onProgress: (now) => seen.push(now) }),
            zlane.decompress(bytes(data).buffer),
        ]);
        const aborted = await failureOf(() => zlane.decompress(bytes(data), { signal: AbortSignal.abort() }));
        return [both.map((content) => content.length), seen.at(-1), aborted[0]];
    }"""
    last = {"inputBytes": len(frame), "contentBytes": 100_000}
    assert page.evaluate(script, encoded(frame)) == [[100_000, 100_000], last, "AbortError"]


def batch(page, frames, options="{}"):
    """Each item's content, or its error's code."""
    script = f"""async items => {{
        const batch = await zlane.decompressBatch(items.map(bytes), {options});
        const failures = batch.failures.map((each) => [each.item, each.error.code]);
        return [(await download(batch.buffer)).toBase64(), batch.offsets, batch.sizes, failures];
    }}"""
    content, offsets, sizes, failures = page.evaluate(script, [encoded(frame) for frame in frames])
    content = base64.b64decode(content)
    found = [content[offset : offset + size] for offset, size in zip(offsets, sizes, strict=True)]
    return [dict(failures).get(item, each) for item, each in enumerate(found)], offsets


@pytest.mark.parametrize("name", ["webgpu", "no waiting"])
def test_a_batch_lands_in_one_buffer_and_a_bad_item_fails_alone(pages, name):
    contents = [content_of(size, size) for size in (1001, 0, 70_003, 2, 333)]
    frames = [compress(content) for content in contents]
    frames[3], contents[3] = frames[3][:-1], "truncated"
    assert batch(pages[name], frames) == (contents, [0, 1001, 1001, 71_004, 71_004])
    assert batch(pages[name], frames[:3], "{alignment: 256}") == (contents[:3], [0, 1024, 1024])
    assert batch(pages[name], []) == ([], [])


def test_mutated_frames_get_the_same_verdicts_as_on_the_cpu(pages):
    choose = random.Random(1)
    frames = []
    for seed in range(300):
        frame = bytearray(compress(content_of(choose.randrange(6000), seed), level=choose.choice([1, 19])))
        frame[choose.randrange(len(frame))] ^= choose.choice([0, 1 << choose.randrange(8)])
        frames.append(frame)
    found, _ = batch(pages["webgpu"], frames, "{maxOutputBytes: 100000}")
    assert found == batch(pages["no waiting"], frames, "{maxOutputBytes: 100000}")[0]
    assert {"corrupt", "checksum_mismatch"} <= set(found)
    assert sum(isinstance(each, bytes) for each in found) > 100


def test_a_frame_of_primitives_with_its_count_on_the_device(gpu):
    choose = random.Random(2)
    keys = [choose.getrandbits(32) for _ in range(20_001)]
    flags = [choose.randrange(3) for _ in keys]
    script = """async ([keys, flags]) => {
        const [compact, sort, scan, fill] = await Promise.all([
            zlane.createCompact(), zlane.createSort({ keyType: "u32", descending: true }),
            zlane.createScan({ type: "u32" }), zlane.createFill(),
        ]);
        const buffers = [keys, flags, keys, keys].map((each) => upload(new Uint32Array(each)));
        const [items, mask, output, sums] = buffers;
        const words = upload(new Uint32Array(2));
        const kept = { buffer: words, offset: 4, max: keys.length };
        const before = pipelines.all.length;
        const encoder = device.createCommandEncoder();
        compact.record(encoder, { flags: mask, items, output, count: keys.length, kept });
        sort.record(encoder, { keys: output, count: kept });
        scan.record(encoder, { input: output, output: sums, count: kept, total: words });
        const pattern = 0x0102030405060708n;
        fill.record(encoder, { target: mask, pattern, patternBytes: 8, start: 1, length: kept });
        device.queue.submit([encoder.finish()]);
        const read = async (buffer) => [...(await download(buffer, Uint32Array))];
        const filled = (await download(mask)).toBase64();
        const built = pipelines.all.length - before;
        return [await read(words), await read(output), await read(sums), filled, built];
    }"""
    (total, kept), found, sums, filled, built = gpu.evaluate(script, [keys, flags])
    expected = sorted(itertools.compress(keys, flags), reverse=True)
    assert (kept, total, built) == (len(expected), sum(expected) % 2**32, 0)
    assert found[:kept] == expected
    assert sums[:kept] == [each % 2**32 for each in itertools.accumulate(expected)]
    mask = bytearray(b"".join(flag.to_bytes(4, "little") for flag in flags))
    mask[1 : 1 + kept] = (bytes(range(8, 0, -1)) * kept)[:kept]
    assert base64.b64decode(filled) == mask


@pytest.mark.parametrize("name", ["webgpu", "no waiting"])
def test_a_default_device_scans_and_says_why_it_cannot_sort(pages, name):
    script = """async () => {
        const plain = await (await navigator.gpu.requestAdapter()).requestDevice();
        const own = await Zlane.create({ device: plain });
        const input = upload(new Float32Array(5000).fill(0.5), plain);
        const encoder = plain.createCommandEncoder();
        (await own.createScan({ type: "f32", exclusive: true })).record(encoder, { input, count: 5000 });
        plain.queue.submit([encoder.finish()]);
        const sums = [...(await download(input, Float32Array, plain))];
        const refusal = await failureOf(() => own.createSort({ keyType: "u32" }));
        await own.destroy();
        return [sums, own.decoder.kind, refusal, await failureOf(() => own.createFill())];
    }"""
    sums, kind, refusal, afterwards = pages[name].evaluate(script)
    assert (sums, kind) == ([i / 2 for i in range(5000)], "cpu")
    assert refusal[0] == "device_unavailable"
    assert "subgroups" in refusal[1]
    assert "destroyed" in afterwards[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("{input: small, count: 5}", "input needs 20 bytes from offset 0, and its buffer has 16"),
        ("{input: {buffer: small, offset: 2}, count: 1}", "not aligned to 4 bytes"),
        ("{input: small, count: 1.5}", "count is 1.5"),
        ("{input: small}", "count is undefined"),
        ("{count: 1}", "input is null"),
        ("{input: new Uint32Array(4), count: 1}", "input is not in a GPUBuffer"),
        ("{input: device.createBuffer({size: 16, usage: GPUBufferUsage.UNIFORM}), count: 1}", "STORAGE"),
    ],
)
def test_bad_arguments_are_named_and_leave_the_encoder_valid(gpu, arguments, message):
    script = f"""async () => {{
        const scan = await zlane.createScan({{ type: "u32" }});
        const small = upload(new Uint32Array(4));
        const encoder = device.createCommandEncoder();
        const failure = await failureOf(() => scan.record(encoder, {arguments}));
        device.queue.submit([encoder.finish()]);
        return failure;
    }}"""
    code, said = gpu.evaluate(script)
    assert code == "invalid_argument"
    assert message in said


def test_a_lost_device_is_named(gpu):
    script = """async data => {
        const doomed = await (await import("../dist/index.js")).requestDevice();
        const own = await Zlane.create({ device: doomed });
        doomed.destroy();
        await doomed.lost;
        return failureOf(() => own.decompress(bytes(data)));
    }"""
    assert gpu.evaluate(script, encoded(compress(b"content")))[0] == "device_lost"


def test_npm_installs_it_from_the_folder(tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    install = [
        "npm",
        "install",
        "--offline",
        "--install-links",
        "--no-audit",
        "--cache",
        tmp_path / "cache",
        WEB,
    ]
    subprocess.run(install, cwd=tmp_path, check=True)
    assert (tmp_path / "node_modules/zlane/dist/index.d.ts").exists()
    (tmp_path / "main.js").write_text(
        f"""import {{ readFileSync }} from "node:fs";
        import {{ createRequire }} from "node:module";
        import {{ Zlane }} from "zlane";
        const wasm = readFileSync(createRequire(import.meta.url).resolve("zlane/zlane.wasm"));
        const zlane = await Zlane.create({{ wasm }});
        const frame = Buffer.from("{encoded(compress(b"content"))}", "base64");
        process.stdout.write(await zlane.decompress(frame));"""
    )
    assert (
        subprocess.run(["node", "main.js"], cwd=tmp_path, check=True, capture_output=True).stdout
        == b"content"
    )


@pytest.mark.parametrize("name", ["webgpu", "no waiting"])
def test_the_small_files_of_the_manifest(pages, name):
    if not os.environ.get("ZLANE_TEST_DATA"):
        pytest.skip("ZLANE_TEST_DATA is not set")
    folder = pathlib.Path(os.environ["ZLANE_TEST_DATA"]) / "zstd"
    with (folder / "MANIFEST.tsv").open() as lines:
        entries = list(csv.DictReader(lines, delimiter="\t"))
    small = [
        each
        for each in entries
        if each["dictionary"] == "-" and int(each["size"].replace("-", "0")) < 500_000
    ]
    assert len(small) > 100
    frames = [(folder / each["file"]).read_bytes() for each in small]
    found, _ = batch(pages[name], frames, "{maxWindowBytes: 2 ** 31}")
    digests = [hashlib.sha256(each).hexdigest() if isinstance(each, bytes) else "-" for each in found]
    assert digests == [each["sha256"] for each in small]
