// Streams and batches. The C++ library plans both; this file only moves bytes into the module and out of it.

import { wholeNumber, ZlaneError } from "./errors.js";
import type { Allocations, Module } from "./module.js";

export type Bytes = ArrayBufferView | ArrayBuffer;

export interface DecodeOptions {
  /** True unless it is set. */
  verifyChecksums?: boolean;
  /** Larger content fails with "output_too_small". */
  maxOutputBytes?: number;
  /** A frame that needs more history fails with "window_too_large". 1 GiB unless it is set. */
  maxWindowBytes?: number;
  /** A Zstandard dictionary, or raw content to use as one. */
  dictionary?: Bytes;
}

export interface Progress {
  inputBytes: number;
  contentBytes: number;
}

export interface StreamOptions extends DecodeOptions {
  /** Called as input is taken and content is given. */
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export interface BatchOptions extends DecodeOptions {
  /** Each item starts at a multiple of this power of two. 1 unless it is set. */
  alignment?: number;
  /** GPUBufferUsage flags that the buffer has besides STORAGE, COPY_SRC and COPY_DST. */
  usage?: number;
}

export interface DecodedBatch {
  /** The items' content, end to end. It is the caller's to destroy. */
  buffer: GPUBuffer;
  offsets: number[];
  /** An item that failed has none. */
  sizes: number[];
  failures: { item: number; error: ZlaneError }[];
}

const SLICE_BYTES = 4 << 20;

function viewOf(name: string, bytes: Bytes): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  throw new ZlaneError("invalid_argument", `${name} must be bytes, such as a Uint8Array`);
}

/** DecodeSettings of web/wasm/decoding.cpp. */
function writeSettings(memory: Allocations, options: DecodeOptions): number {
  const dictionary = viewOf("the dictionary", options.dictionary ?? new Uint8Array());
  return memory.doubles([
    Number(options.verifyChecksums ?? true),
    wholeNumber("maxOutputBytes", options.maxOutputBytes ?? Number.MAX_SAFE_INTEGER),
    wholeNumber("maxWindowBytes", options.maxWindowBytes ?? 1 << 30),
    memory.bytes(dictionary),
    dictionary.length,
  ]);
}

/** Slices that are not empty, and then empty ones without end. */
async function* slicesOf(input: Bytes | Blob): AsyncGenerator<Uint8Array, never> {
  const source = input instanceof Blob ? input : viewOf("the input", input);
  for (let at = 0; ; at += SLICE_BYTES) {
    yield source instanceof Blob
      ? new Uint8Array(await source.slice(at, at + SLICE_BYTES).arrayBuffer())
      : source.subarray(at, at + SLICE_BYTES);
  }
}

/** @internal */
export async function* decodeStream(
  module: Module,
  input: Bytes | Blob,
  options: StreamOptions,
): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  const memory = module.allocations();
  let stream = 0;
  try {
    const slices = slicesOf(input);
    const results = memory.doubles([0, 0, 0, 0]);
    const staged = memory.take(SLICE_BYTES);
    await module.must("open_stream", writeSettings(memory, options), results);
    stream = module.memory.words(results, 1)[0];

    const progress = { inputBytes: 0, contentBytes: 0 };
    for (let at = 0, end = 0, done = false; !done; ) {
      options.signal?.throwIfAborted();
      if (at === end) {
        const slice = (await slices.next()).value;
        module.memory.bytes(staged, slice.length).set(slice);
        [at, end] = [0, slice.length];
      }
      await module.must("step_stream", stream, staged + at, end - at, results);
      const [taken, address, size, isDone] = module.memory.doubles(results, 4);
      const chunk = module.memory.bytes(address, size).slice();
      at += taken;
      done = isDone !== 0;
      progress.inputBytes += taken;
      progress.contentBytes += size;
      options.onProgress?.({ ...progress });
      if (size !== 0) yield chunk;
    }
  } finally {
    if (stream !== 0) await module.call("close_stream", stream);
    memory.free();
  }
}

/** @internal */
export async function decodeBatch(
  module: Module,
  device: GPUDevice,
  inputs: readonly Bytes[],
  options: BatchOptions,
): Promise<DecodedBatch> {
  const items = inputs.map((input, index) => viewOf(`item ${index}`, input));
  const memory = module.allocations();
  let loaded = 0;
  try {
    const joined = memory.take(items.reduce((bytes, item) => bytes + item.length, 0));
    let end = 0;
    const ends = items.map((item) => {
      module.memory.bytes(joined + end, item.length).set(item);
      end += item.length;
      return end;
    });
    const result = memory.take(4);
    const alignment = wholeNumber("alignment", options.alignment ?? 1);
    await module.must(
      "load_batch",
      writeSettings(memory, options),
      joined,
      memory.doubles(ends),
      items.length,
      alignment,
      result,
    );
    loaded = module.memory.words(result, 1)[0];

    const { exports } = module;
    const failures = Array.from({ length: exports.batch_failures(loaded) }, (_, index) => ({
      item: exports.failed_item(loaded, index),
      error: module.errorFor(exports.item_failure(loaded, index)) as ZlaneError,
    }));
    return {
      buffer: await copyOut(
        module,
        device,
        loaded,
        exports.batch_offset(loaded, items.length),
        options.usage ?? 0,
      ),
      offsets: items.map((_, item) => exports.batch_offset(loaded, item)),
      sizes: items.map((_, item) => exports.batch_size(loaded, item)),
      failures,
    };
  } finally {
    if (loaded !== 0) module.exports.close_batch(loaded);
    memory.free();
  }
}

/** From the library's pool to a buffer that the page can keep. WebGPU copies whole words. */
async function copyOut(
  module: Module,
  device: GPUDevice,
  loaded: number,
  bytes: number,
  usage: number,
): Promise<GPUBuffer> {
  const { driver, exports } = module;
  if (!driver) throw new Error("a module with a device has a driver");
  const size = Math.ceil(bytes / 4) * 4;
  const buffer = driver.checked(() => {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const target = device.createBuffer({
      label: "zlane batch",
      size,
      usage: usage | STORAGE | COPY_SRC | COPY_DST,
    });
    const source = exports.batch_buffer(loaded);
    if (source === 0) {
      device.queue.writeBuffer(target, 0, module.memory.bytes(exports.batch_bytes(loaded), size));
      return target;
    }
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(driver.get(source), 0, target, 0, size);
    device.queue.submit([encoder.finish()]);
    return target;
  });
  await module.settle();
  return buffer;
}
