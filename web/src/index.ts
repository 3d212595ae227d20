// zlane for a browser: Zstandard, scan, sort, compact and fill on the page's own GPUDevice.

import {
  type BatchOptions,
  type Bytes,
  type DecodedBatch,
  decodeBatch,
  decodeStream,
  type StreamOptions,
} from "./decoding.js";
import { canSuspend } from "./driver.js";
import { ZlaneError } from "./errors.js";
import { Module } from "./module.js";
import * as primitives from "./primitives.js";

export type {
  BatchOptions,
  Bytes,
  DecodedBatch,
  DecodeOptions,
  Progress,
  StreamOptions,
} from "./decoding.js";
export { type ErrorCode, ZlaneError } from "./errors.js";
export type * from "./primitives.js";

/** A device with the feature and the limits that zlane can use, or nothing if the browser has none. */
export async function requestDevice(): Promise<GPUDevice | undefined> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  const limits = [
    "maxBufferSize",
    "maxStorageBufferBindingSize",
    "maxStorageBuffersPerShaderStage",
    "maxComputeWorkgroupStorageSize",
  ];
  return adapter?.requestDevice({
    requiredFeatures: adapter.features.has("subgroups") ? ["subgroups"] : [],
    requiredLimits: Object.fromEntries(limits.map((name) => [name, adapter.limits[name]])),
  });
}

export interface Options {
  /** Without one, decoding runs on the CPU, and nothing else runs. */
  device?: GPUDevice;
  /** Where zlane.wasm is, or its bytes, if it is not beside this script. */
  wasm?: URL | string | BufferSource;
}

/** What decodes. */
export interface Decoder {
  kind: "webgpu" | "cpu";
  name: string;
  waveSize: number;
  /** Why it is the CPU; empty if it is not. */
  reason: string;
}

async function compile(wasm: NonNullable<Options["wasm"]>): Promise<WebAssembly.Module> {
  if (typeof wasm !== "string" && !(wasm instanceof URL)) return WebAssembly.compile(wasm);
  const response = await fetch(wasm);
  if (!response.ok)
    throw new ZlaneError("device_unavailable", `${wasm} cannot be fetched: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Zlane {
  private constructor(
    private readonly module: Module,
    private readonly device: GPUDevice | undefined,
    readonly decoder: Decoder,
  ) {}

  /** It runs a few small dispatches, which test the device. No other pipeline is built until it is needed. */
  static async create({
    device,
    wasm = new URL("zlane.wasm", import.meta.url),
  }: Options = {}): Promise<Zlane> {
    const module = await Module.create(await compile(wasm), device);
    const refusal = await module.call("open_devices");
    const cannotWait = device && !canSuspend;
    return new Zlane(module, device, {
      kind: refusal ? "cpu" : "webgpu",
      name: module.memory.string(module.exports.decoder_name()),
      waveSize: module.exports.wave_size(),
      reason: cannotWait ? "this browser lacks JavaScript Promise Integration" : (refusal?.message ?? ""),
    });
  }

  /** The content of any run of frames and skippable frames. */
  async decompress(input: Bytes | Blob, options: StreamOptions = {}): Promise<Uint8Array<ArrayBuffer>> {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    for await (const chunk of this.decompressChunks(input, options)) chunks.push(chunk);
    if (chunks.length === 1) return chunks[0];
    const content = new Uint8Array(chunks.reduce((bytes, chunk) => bytes + chunk.length, 0));
    let at = 0;
    for (const chunk of chunks) {
      content.set(chunk, at);
      at += chunk.length;
    }
    return content;
  }

  /**
   * The same in bounded memory. A frame's content comes as it is decoded, ahead of the verdict on its
   * checksum.
   */
  decompressChunks(
    input: Bytes | Blob,
    options: StreamOptions = {},
  ): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
    return decodeStream(this.module, input, options);
  }

  /** Many items into one new buffer on the device. A bad item fails alone. */
  async decompressBatch(inputs: readonly Bytes[], options: BatchOptions = {}): Promise<DecodedBatch> {
    if (!this.device) throw new ZlaneError("device_unavailable", "a batch needs a GPUDevice");
    return decodeBatch(this.module, this.device, inputs, options);
  }

  /** Prefix sums. This and the next three build their pipelines in the background. */
  createScan(options: primitives.ScanOptions): Promise<primitives.Recorder<primitives.ScanArguments>> {
    return primitives.createScan(this.module, options);
  }

  /** A stable radix sort. */
  createSort(options: primitives.SortOptions): Promise<primitives.Recorder<primitives.SortArguments>> {
    return primitives.createSort(this.module, options);
  }

  /** Keeps the flagged items, in order. */
  createCompact(
    options: primitives.CompactOptions = {},
  ): Promise<primitives.Recorder<primitives.CompactArguments>> {
    return primitives.createCompact(this.module, options);
  }

  /** Repeats a pattern over a range of any alignment. */
  createFill(): Promise<primitives.Recorder<primitives.FillArguments>> {
    return primitives.createFill(this.module);
  }

  /** Frees zlane's buffers. Work that it has recorded must have been submitted. */
  async destroy(): Promise<void> {
    await this.module.call("close_devices");
    this.module.driver?.destroy();
    this.module.stop(new ZlaneError("invalid_argument", "this Zlane has been destroyed"));
  }
}
