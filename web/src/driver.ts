// The WebGPU calls that the C++ backend makes, on the page's device.
// src/backends/webgpu/browser/imports.hpp says what each import means.

import type { Memory } from "./memory.js";

// zlane::Code.
const OUT_OF_MEMORY = 66;
const DEVICE_LOST = 67;
const DEVICE_ERROR = 68;

/** Whether the module can wait for the GPU, which it must in order to test subgroups, and to decode. */
export const canSuspend = WebAssembly.Suspending !== undefined;

interface Pipeline {
  description: object;
  built?: object;
}

interface Held {
  object: object;
  references: number;
  /** Frees the object's memory, without waiting for the garbage collector. */
  destroy?: () => void;
}

export class Driver {
  private readonly held = new Map<number, Held>();
  private readonly handles = new Map<object, number>();
  private lastHandle = 0;
  private readonly layouts: object[] = [];
  private scratchBuffer?: GPUBuffer;
  /** Builds and error scopes that have not been waited for. Each notes its own failure. */
  private pending: Promise<void>[] = [];
  private failure?: { code: number; message: string };
  private lastMessage = "";
  private loss?: string;
  /** While the module records into the page's encoder, errors are left to the page's own scopes. */
  recordsForPage = false;

  constructor(
    private readonly memory: Memory,
    private readonly device: GPUDevice,
  ) {
    device.lost.then((loss) => {
      this.loss = loss.message;
    });
  }

  /** The same object always has the same handle while it is held. Each call needs a `release`. */
  hold(object: object, destroy?: () => void): number {
    const handle = this.handles.get(object) ?? ++this.lastHandle;
    const held = this.held.get(handle) ?? { object, references: 0, destroy };
    held.references++;
    this.held.set(handle, held);
    this.handles.set(object, handle);
    return handle;
  }

  release(handle: number): void {
    const held = this.held.get(handle);
    if (!held || --held.references > 0) return;
    this.held.delete(handle);
    this.handles.delete(held.object);
    held.destroy?.();
  }

  get<T>(handle: number): T {
    return this.held.get(handle)?.object as T;
  }

  /** Runs WebGPU calls, and keeps their errors for `settle`. */
  checked<T>(calls: () => T): T {
    if (this.recordsForPage) return calls();
    this.device.pushErrorScope("validation");
    this.device.pushErrorScope("out-of-memory");
    try {
      return calls();
    } finally {
      for (const code of [OUT_OF_MEMORY, DEVICE_ERROR]) {
        this.watch(this.device.popErrorScope().then((error) => error && this.fail(code, error.message)));
      }
    }
  }

  private watch(work: Promise<unknown>): void {
    this.pending.push(
      work.then(
        () => {},
        (error: Error) => this.fail(DEVICE_ERROR, error.message),
      ),
    );
  }

  /** One failure leads to others, so the first counts. */
  private fail(code: number, message: string): void {
    this.failure ??= { code, message };
  }

  /** Waits for all that is pending, and gives the code of its failure, or 0. `message` then has its text. */
  async settle(): Promise<number> {
    while (this.pending.length > 0) await Promise.all(this.pending.splice(0));
    const failure =
      this.loss === undefined
        ? this.failure
        : { code: DEVICE_LOST, message: `the device is lost: ${this.loss}` };
    this.failure = undefined;
    this.lastMessage = failure?.message ?? "";
    return failure?.code ?? 0;
  }

  get message(): string {
    return this.lastMessage;
  }

  /** The module's imports. */
  imports(): WebAssembly.ModuleImports {
    const waiting = {
      createEncoder: this.createEncoder,
      finishWork: this.finishWork,
      readBuffer: this.readBuffer,
    };
    const { Suspending } = WebAssembly;
    const suspending = Object.entries(waiting).map(([name, call]) => [
      name,
      Suspending ? new Suspending(call.bind(this)) : () => DEVICE_ERROR,
    ]);
    return { ...this.questions(), ...this.objects(), ...this.commands(), ...Object.fromEntries(suspending) };
  }

  private questions(): WebAssembly.ModuleImports {
    const { device, memory } = this;
    const facts: Record<string, unknown> = {
      device: true,
      // Both of these make the backend test the device, for which it has to wait.
      isFallbackAdapter: canSuspend && device.adapterInfo?.isFallbackAdapter,
      subgroups:
        canSuspend &&
        device.features.has("subgroups") &&
        navigator.gpu?.wgslLanguageFeatures?.has("subgroup_id"),
    };
    return {
      has: (name: number) => Boolean(facts[memory.string(name)]),
      number: (name: number) =>
        device.limits[memory.string(name)] ?? device.adapterInfo?.[memory.string(name)] ?? 0,
      text: (name: number, to: number, room: number) => {
        const key = memory.string(name);
        const text = key === "failure" ? this.lastMessage : String(device.adapterInfo?.[key] ?? "");
        return new TextEncoder().encodeInto(text, memory.bytes(to, room)).written;
      },
    };
  }

  private objects(): WebAssembly.ModuleImports {
    const { device, memory } = this;
    return {
      retain: (handle: number) => this.hold(this.get(handle)),
      release: (handle: number) => this.release(handle),
      sizeOf: (buffer: number) => this.get<GPUBuffer>(buffer).size,
      usageOf: (buffer: number) => this.get<GPUBuffer>(buffer).usage,
      createBuffer: (size: number, usage: number) => {
        const buffer = this.checked(() => device.createBuffer({ label: "zlane", size, usage }));
        // The module lets go of a uniform buffer at once, when the page has yet to submit the work that reads
        // it.
        return this.hold(buffer, usage & GPUBufferUsage.UNIFORM ? undefined : () => buffer.destroy());
      },
      writeBuffer: (buffer: number, offset: number, from: number, size: number) =>
        this.checked(() => device.queue.writeBuffer(this.get(buffer), offset, memory.bytes(from, size))),
      scratch: (bytes: number) => this.scratch(bytes),
      createPipeline: (name: number, wgsl: number, slots: number, inBackground: number) =>
        this.hold(this.createPipeline(memory.string(name), memory.string(wgsl), slots, inBackground !== 0)),
      createBindGroup: (bindings: number, count: number) => {
        const entries = this.triples(bindings, count).map(([buffer, offset, size], binding) => ({
          binding,
          resource: { buffer: this.get(buffer), offset, size },
        }));
        return this.hold(
          this.checked(() => device.createBindGroup({ layout: this.layout(count - 1), entries })),
        );
      },
    };
  }

  private commands(): WebAssembly.ModuleImports {
    const { device } = this;
    return {
      computePass: (encoder: number, dispatches: number, count: number) => {
        const pass = this.get<GPUCommandEncoder>(encoder).beginComputePass({ label: "zlane" });
        for (const [handle, group, groups] of this.triples(dispatches, count)) {
          const pipeline = this.get<Pipeline>(handle);
          // The page may record while a decode is still waiting for this pipeline.
          pipeline.built ??= this.checked(() => device.createComputePipeline(pipeline.description));
          pass.setPipeline(pipeline.built);
          pass.setBindGroup(0, this.get(group));
          pass.dispatchWorkgroups(groups);
        }
        pass.end();
      },
      copyBuffer: (
        encoder: number,
        to: number,
        toOffset: number,
        from: number,
        fromOffset: number,
        size: number,
      ) =>
        this.get<GPUCommandEncoder>(encoder).copyBufferToBuffer(
          this.get(from),
          fromOffset,
          this.get(to),
          toOffset,
          size,
        ),
      submit: (encoder: number) =>
        this.checked(() => device.queue.submit([this.get<GPUCommandEncoder>(encoder).finish()])),
    };
  }

  private triples(address: number, count: number): Float64Array[] {
    const numbers = this.memory.doubles(address, 3 * count);
    return Array.from({ length: count }, (_, index) => numbers.subarray(3 * index, 3 * index + 3));
  }

  /** An outgrown buffer is left to the garbage collector, since an encoder may still name it. */
  private scratch(bytes: number): number {
    if (!this.scratchBuffer || this.scratchBuffer.size < bytes) {
      if (this.scratchBuffer) this.release(this.handles.get(this.scratchBuffer) ?? 0);
      const roomy = Math.min(Math.ceil((1.25 * bytes + 1) / 256) * 256, this.device.limits.maxBufferSize);
      this.scratchBuffer = this.device.createBuffer({
        label: "zlane scratch",
        size: roomy,
        usage: GPUBufferUsage.STORAGE,
      });
      this.hold(this.scratchBuffer);
    }
    return this.handles.get(this.scratchBuffer) ?? 0;
  }

  private layout(slots: number): object {
    this.layouts[slots] ??= this.device.createBindGroupLayout({
      entries: Array.from({ length: slots + 1 }, (_, binding) => ({
        binding,
        visibility: GPUShaderStage.COMPUTE,
        buffer: { type: binding === 0 ? "uniform" : "storage" },
      })),
    });
    return this.layouts[slots];
  }

  private createPipeline(label: string, code: string, slots: number, inBackground: boolean): Pipeline {
    const { device } = this;
    const layout = device.createPipelineLayout({ bindGroupLayouts: [this.layout(slots)] });
    const module = this.checked(() => device.createShaderModule({ label, code }));
    const pipeline: Pipeline = { description: { label, layout, compute: { module } } };
    if (inBackground) {
      this.watch(
        device.createComputePipelineAsync(pipeline.description).then((built) => {
          pipeline.built = built;
        }),
      );
    }
    return pipeline;
  }

  private async createEncoder(result: number): Promise<number> {
    const code = await this.settle();
    if (code === 0) this.memory.words(result, 1)[0] = this.hold(this.device.createCommandEncoder());
    return code;
  }

  private finishWork(): Promise<number> {
    this.watch(this.device.queue.onSubmittedWorkDone());
    return this.settle();
  }

  private readBuffer(handle: number, to: number, size: number): Promise<number> {
    const buffer = this.get<GPUBuffer>(handle);
    this.watch(
      buffer.mapAsync(GPUMapMode.READ, 0, size).then(() => {
        this.memory.bytes(to, size).set(new Uint8Array(buffer.getMappedRange(0, size)));
        buffer.unmap();
      }),
    );
    return this.settle();
  }

  destroy(): void {
    this.scratchBuffer?.destroy();
  }
}
