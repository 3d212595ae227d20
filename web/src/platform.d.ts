// The parts of WebGPU and of JavaScript Promise Integration that the package uses. TypeScript 5 has neither.
// This file is for building the package alone: a program gets the whole of WebGPU from @webgpu/types.

interface Navigator {
  readonly gpu?: {
    readonly wgslLanguageFeatures?: ReadonlySet<string>;
    requestAdapter(options: { powerPreference: "high-performance" }): Promise<GPUAdapter | null>;
  };
}

interface GPUAdapter {
  readonly features: ReadonlySet<string>;
  readonly limits: Record<string, number>;
  requestDevice(wanted: {
    requiredFeatures: string[];
    requiredLimits: Record<string, number>;
  }): Promise<GPUDevice>;
}

interface GPUDevice {
  readonly adapterInfo?: Record<string, string | number | boolean | undefined>;
  readonly features: ReadonlySet<string>;
  readonly limits: Record<string, number>;
  readonly lost: Promise<{ message: string }>;
  readonly queue: {
    writeBuffer(buffer: GPUBuffer, offset: number, data: Uint8Array): void;
    submit(commands: object[]): void;
    onSubmittedWorkDone(): Promise<void>;
  };
  createBuffer(shape: { label: string; size: number; usage: number }): GPUBuffer;
  createShaderModule(source: { label: string; code: string }): object;
  createBindGroupLayout(shape: { entries: object[] }): object;
  createPipelineLayout(shape: { bindGroupLayouts: object[] }): object;
  createComputePipeline(description: object): object;
  createComputePipelineAsync(description: object): Promise<object>;
  createBindGroup(description: { layout: object; entries: object[] }): object;
  createCommandEncoder(): GPUCommandEncoder;
  pushErrorScope(filter: "validation" | "out-of-memory"): void;
  popErrorScope(): Promise<{ message: string } | null>;
}

interface GPUBuffer {
  readonly size: number;
  readonly usage: number;
  mapAsync(mode: number, offset: number, size: number): Promise<void>;
  getMappedRange(offset: number, size: number): ArrayBuffer;
  unmap(): void;
  destroy(): void;
}

interface GPUCommandEncoder {
  beginComputePass(description: { label: string }): {
    setPipeline(pipeline: object): void;
    setBindGroup(index: number, group: object): void;
    dispatchWorkgroups(groups: number): void;
    end(): void;
  };
  copyBufferToBuffer(
    from: GPUBuffer,
    fromOffset: number,
    to: GPUBuffer,
    toOffset: number,
    size: number,
  ): void;
  finish(): object;
}

declare const GPUBufferUsage: Record<"STORAGE" | "UNIFORM" | "COPY_SRC" | "COPY_DST", number>;
declare const GPUMapMode: { READ: number };
declare const GPUShaderStage: { COMPUTE: number };

declare namespace WebAssembly {
  const Suspending: (new (call: (...values: number[]) => Promise<number>) => ImportValue) | undefined;
  const promising:
    | (<A extends number[], R>(call: (...values: A) => R) => (...values: A) => Promise<R>)
    | undefined;
}
