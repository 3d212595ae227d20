"""With ZLANE_SCREENSHOTS set to a folder, these leave pictures of the page there."""

import os
import pathlib

import pytest
from playwright.sync_api import expect

from samples import compress, content_of, encoded

CONTENT = content_of(1_500_000)
FRAME = compress(CONTENT)
PATIENCE = 900_000


def take_picture(page, name):
    if folder := os.environ.get("ZLANE_SCREENSHOTS"):
        page.screenshot(path=pathlib.Path(folder) / f"{name}.png")


def choose(page, name, data):
    expect(page.locator("#file")).to_be_enabled(timeout=PATIENCE)
    page.set_input_files("#file", {"name": name, "mimeType": "application/zstd", "buffer": data})


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.mark.parametrize(
    ("without", "device"), [((), "through WebGPU"), (("Navigator.prototype.gpu",), "the CPU")]
)
def test_a_file_becomes_a_download_and_a_damaged_one_an_error(open_page, without, device):
    page = open_page("demo/", without)
    choose(page, "words.txt.zst", FRAME)
    assert downloaded(page) == ("words.txt", CONTENT)
    assert device in page.inner_text("#device")
    assert "became 1.5 MB" in page.inner_text("#status")
    assert page.inner_text("#status").endswith("B/s")
    assert page.evaluate("document.getElementById('progress').value") == 1
    take_picture(page, f"decoded {device}")

    name = "<img src=x onerror=alert(1)>.zst"
    choose(page, name, FRAME[:70_000] + bytes(100) + FRAME[70_100:])
    expect(page.locator("#error")).to_contain_text("It cannot be decoded", timeout=PATIENCE)
    assert page.inner_text("#name") == name
    assert page.locator("img").count() == 0
    assert page.is_hidden("#download")
    take_picture(page, f"damaged {device}")
    page.close()


def test_a_dropped_file(open_page):
    page = open_page("demo/", ("Navigator.prototype.gpu",))
    expect(page.locator("#file")).to_be_enabled()
    script = """data => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.fromBase64(data)], "backup.TZST"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, encoded(compress(b"dropped")))
    assert downloaded(page) == ("backup.tar", b"dropped")
