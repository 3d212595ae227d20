// An instance of zlane.wasm, and the rules for calling it. web/wasm/ has its exports.

import { Driver } from "./driver.js";
import { type ErrorCode, ZlaneError } from "./errors.js";
import { Memory } from "./memory.js";

export type PrimitiveExport = "run_scan" | "run_sort" | "run_compact" | "run_fill";

/** These may wait for the GPU. */
interface WaitingExports {
  open_devices(): number;
  close_devices(): void;
  open_stream(settings: number, stream: number): number;
  step_stream(stream: number, input: number, bytes: number, step: number): number;
  close_stream(stream: number): void;
  load_batch(
    settings: number,
    input: number,
    ends: number,
    count: number,
    alignment: number,
    loaded: number,
  ): number;
}

interface Exports
  extends WaitingExports,
    Record<PrimitiveExport, (encoder: number, numbers: number) => number> {
  memory: WebAssembly.Memory;
  _initialize(): void;
  failure_message(): number;
  code_name(code: number): number;
  take_memory(bytes: number): number;
  give_back_memory(address: number): void;
  decoder_name(): number;
  wave_size(): number;
  batch_offset(loaded: number, item: number): number;
  batch_size(loaded: number, item: number): number;
  batch_failures(loaded: number): number;
  failed_item(loaded: number, index: number): number;
  item_failure(loaded: number, index: number): number;
  batch_buffer(loaded: number): number;
  batch_bytes(loaded: number): number;
  close_batch(loaded: number): void;
}

/** Each of these gives an address in the module's memory. */
export interface Allocations {
  take(bytes: number): number;
  bytes(from: Uint8Array): number;
  doubles(from: number[]): number;
}

export class Module {
  private queue: Promise<unknown> = Promise.resolve();
  private stopped?: ZlaneError;

  private constructor(
    readonly exports: Exports,
    readonly memory: Memory,
    readonly driver?: Driver,
  ) {}

  static async create(code: WebAssembly.Module, device?: GPUDevice): Promise<Module> {
    const memory = new Memory();
    const driver = device && new Driver(memory, device);
    const imports: WebAssembly.Imports = { webgpu: driver?.imports() ?? {} };
    // The C library asks for a clock, and for files and a console that a page does not have.
    const NOT_SUPPORTED = 52;
    const system: Record<string, (...values: number[]) => number> = {
      clock_time_get: (_clock, _precision, result) => {
        const nanoseconds = 1e6 * performance.now();
        memory.words(result, 2).set([nanoseconds % 2 ** 32, nanoseconds / 2 ** 32]);
        return 0;
      },
      environ_sizes_get: (count, bytes) => {
        memory.words(count, 1)[0] = memory.words(bytes, 1)[0] = 0;
        return 0;
      },
      environ_get: () => 0,
    };
    for (const { module, name } of WebAssembly.Module.imports(code)) {
      imports[module] ??= {};
      imports[module][name] ??= system[name] ?? (() => (module === "webgpu" ? 0 : NOT_SUPPORTED));
    }
    const exports = (await WebAssembly.instantiate(code, imports)).exports as unknown as Exports;
    memory.attach(exports.memory);
    exports._initialize();
    return new Module(exports, memory, driver);
  }

  /** Calls an export that may wait. The module has one stack, so such calls take turns. */
  call<Name extends keyof WaitingExports>(
    name: Name,
    ...values: Parameters<WaitingExports[Name]>
  ): Promise<ZlaneError | undefined> {
    const target = this.exports[name] as (...values: number[]) => number | undefined;
    const run = async () => {
      this.requireRunning();
      try {
        return this.errorFor((await (WebAssembly.promising?.(target) ?? target)(...values)) ?? 0);
      } catch (error) {
        if (!(error instanceof WebAssembly.RuntimeError)) throw error;
        // The module has no C++ exceptions, so it traps where the library would have thrown std::bad_alloc.
        this.stop(
          new ZlaneError(
            "out_of_memory",
            `zlane has stopped, most likely for lack of memory: ${error.message}`,
          ),
        );
        return this.stopped;
      }
    };
    const result = this.queue.then(run);
    this.queue = result.catch(() => {});
    return result;
  }

  /** The same, but a failure is thrown. */
  async must<Name extends keyof WaitingExports>(
    name: Name,
    ...values: Parameters<WaitingExports[Name]>
  ): Promise<void> {
    const error = await this.call(name, ...values);
    if (error) throw error;
  }

  stop(reason: ZlaneError): void {
    this.stopped ??= reason;
  }

  requireRunning(): void {
    if (this.stopped) throw this.stopped;
  }

  /** For the code that an export has just returned. */
  errorFor(
    code: number,
    message = () => this.memory.string(this.exports.failure_message()),
  ): ZlaneError | undefined {
    if (code === 0) return undefined;
    return new ZlaneError(this.memory.string(this.exports.code_name(code)) as ErrorCode, message());
  }

  /** Throws if WebGPU has reported a failure of the module's own calls. */
  async settle(): Promise<void> {
    const { driver } = this;
    const error = driver && this.errorFor(await driver.settle(), () => driver.message);
    if (error) throw error;
  }

  /** Memory for a call's arguments and results. `free` gives all of it back. */
  allocations(): Allocations & { free(): void } {
    this.requireRunning();
    const taken: number[] = [];
    const take = (bytes: number) => {
      const address = bytes < 2 ** 31 ? this.exports.take_memory(bytes) : 0;
      if (address === 0) throw new ZlaneError("out_of_memory", `the module has no room for ${bytes} bytes`);
      taken.push(address);
      return address;
    };
    return {
      take,
      bytes: (from) => {
        const address = take(from.length);
        this.memory.bytes(address, from.length).set(from);
        return address;
      },
      doubles: (from) => {
        const address = take(8 * from.length);
        this.memory.doubles(address, from.length).set(from);
        return address;
      },
      free: () => {
        for (const address of taken.splice(0)) this.exports.give_back_memory(address);
      },
    };
  }
}
