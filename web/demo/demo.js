// Decodes a file that the visitor drops or chooses. Names and errors go into the page as text, never as
// markup.

import { requestDevice, Zlane } from "../dist/index.js";

/** A browser keeps the content for the download, so a small file must not be able to fill the disk. */
const MAX_OUTPUT_BYTES = 8 * 2 ** 30;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id @param {string} text */
function show(id, text) {
  element(id, HTMLElement).textContent = text;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0
    ? `${Math.round(bytes)} bytes`
    : `${(bytes / 1000 ** power).toFixed(1)} ${["kB", "MB", "GB"][power - 1]}`;
}

/** @param {string} name */
function nameOfContent(name) {
  const plain = name.replace(/\.tzst$/i, ".tar").replace(/(?<=.)\.zstd?$/i, "");
  return plain === name ? `${name}.out` : plain;
}

const chooser = element("file", HTMLInputElement);
const progress = element("progress", HTMLProgressElement);
const download = element("download", HTMLAnchorElement);
let running = new AbortController();

/** @param {Zlane} zlane @param {File} file */
async function decode(zlane, file) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  URL.revokeObjectURL(download.href);
  download.hidden = true;
  element("job", HTMLElement).hidden = false;
  progress.removeAttribute("value");
  show("name", file.name);
  show("status", "Decoding… The first file on a GPU also waits for its pipelines.");
  show("error", "");

  const start = performance.now();
  /** @param {import("../dist/index.js").Progress} now */
  const onProgress = (now) => {
    if (signal.aborted || now.contentBytes === 0) return;
    progress.value = now.inputBytes / file.size;
    show("status", `${size(now.contentBytes)} so far`);
  };
  try {
    const parts = [];
    for await (const chunk of zlane.decompressChunks(file, {
      signal,
      onProgress,
      maxOutputBytes: MAX_OUTPUT_BYTES,
    })) {
      parts.push(new Blob([chunk]));
    }
    signal.throwIfAborted();
    const content = new Blob(parts, { type: "application/octet-stream" });
    const seconds = Math.max(performance.now() - start, 1) / 1000;
    progress.value = 1;
    const speed = `${size(content.size / seconds)}/s`;
    show("status", `${size(file.size)} became ${size(content.size)} in ${seconds.toFixed(2)} s: ${speed}`);
    download.href = URL.createObjectURL(content);
    download.download = nameOfContent(file.name);
    download.textContent = `Download ${download.download}`;
    download.hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    progress.value = 0;
    show("status", "");
    show("error", `It cannot be decoded: ${error instanceof Error ? error.message : error}`);
  }
}

/** @param {Zlane} zlane */
function listen(zlane) {
  const drop = element("drop", HTMLElement);
  chooser.disabled = false;
  chooser.addEventListener("change", () => {
    const file = chooser.files?.[0];
    chooser.value = ""; // So that the same file can be chosen again.
    if (file) decode(zlane, file);
  });
  // On the whole page, or a file that misses the box would take the page's place.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    const file = event.dataTransfer?.files[0];
    if (file) decode(zlane, file);
  });
}

try {
  const device = await requestDevice().catch(() => undefined);
  const zlane = await Zlane.create({ device });
  const { kind, name, waveSize, reason } = zlane.decoder;
  const why = device ? `the GPU cannot decode: ${reason}` : "this browser offers no WebGPU";
  show(
    "device",
    kind === "webgpu"
      ? `Device: ${name} through WebGPU, with waves of ${waveSize}`
      : `Device: the CPU, since ${why}`,
  );
  listen(zlane);
} catch (error) {
  show("device", `zlane could not start: ${error instanceof Error ? error.message : error}`);
}
