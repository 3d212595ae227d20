// Scan, sort, compact and fill. Each is a list of numbers, in the order in which web/wasm/primitives.cpp
// reads it.

import { wholeNumber, ZlaneError } from "./errors.js";
import type { Module, PrimitiveExport } from "./module.js";

const TYPES = ["u32", "i32", "f32", "u64", "i64", "f64"] as const;
export type ElementType = (typeof TYPES)[number];

/**
 * A buffer with STORAGE usage, from its start or from an offset in bytes. Elements are aligned to their size.
 */
export type Range = GPUBuffer | { buffer: GPUBuffer; offset?: number };

/**
 * A number, or a 32-bit one in a buffer, which is read when the work runs and is taken to be at most `max`.
 */
export type Count = number | { buffer: GPUBuffer; offset?: number; max: number };

/** An operation whose pipelines are built. */
export interface Recorder<Arguments> {
  /** Appends a compute pass. It neither submits nor waits. */
  record(encoder: GPUCommandEncoder, what: Arguments): void;
}

export interface ScanOptions {
  type: Exclude<ElementType, "f64">;
  /** Each sum leaves out its own element, so the first is 0. */
  exclusive?: boolean;
}
export interface ScanArguments {
  input: Range;
  /** The input, unless it is set. */
  output?: Range;
  count: Count;
  /** Receives the sum of all the elements. */
  total?: Range;
}

export interface SortOptions {
  keyType: ElementType;
  /** 0, for keys alone, unless it is set. */
  valueBytes?: 0 | 4 | 8;
  /** Equal keys keep their order in either direction. */
  descending?: boolean;
  /** Only these bits of a key count. All do, unless they are set. */
  beginBit?: number;
  endBit?: number;
}
export interface SortArguments {
  keys: Range;
  values?: Range;
  /** Unless these are set, the sort is in place. */
  sortedKeys?: Range;
  sortedValues?: Range;
  count: Count;
}

export interface CompactOptions {
  /** Both are 4 unless they are set. */
  flagBytes?: 1 | 4;
  itemBytes?: 4 | 8;
}
export interface CompactArguments {
  /** An item is kept unless its flag is zero. */
  flags: Range;
  /** Without them, the indices of the flagged items are written. */
  items?: Range;
  output: Range;
  count: Count;
  /** Receives how many were kept, as a count on the device reads it. */
  kept?: Range;
}

export interface FillArguments {
  target: Range;
  pattern: number | bigint;
  /** 1 unless it is set. */
  patternBytes?: 1 | 2 | 4 | 8;
  /** Both are in bytes. */
  start?: Count;
  length: Count;
}

/** Makes an operation's list. Without arguments, it is the list that prepares the operation. */
type Describe<Arguments> = (list: List, what: Partial<Arguments>) => void;

class List {
  readonly numbers: number[] = [];
  readonly handles: number[] = [];

  constructor(private readonly module: Module) {}

  word(name: string, value: number | boolean): void {
    this.numbers.push(wholeNumber(name, typeof value === "boolean" ? Number(value) : value, 2 ** 32 - 1));
  }

  type(name: string, type: ElementType): void {
    if (!TYPES.includes(type))
      throw new ZlaneError("invalid_argument", `${name} must be one of ${TYPES.join(", ")}`);
    this.numbers.push(TYPES.indexOf(type));
  }

  hold(object: object): number {
    const handle = this.module.driver?.hold(object) ?? 0;
    this.handles.push(handle);
    return handle;
  }

  range(name: string, range?: Range): void {
    const { buffer, offset = 0 } = range && "buffer" in range ? range : { buffer: range };
    if (buffer && typeof buffer.usage !== "number")
      throw new ZlaneError("invalid_argument", `${name} is not in a GPUBuffer`);
    this.numbers.push(buffer ? this.hold(buffer) : 0, wholeNumber(`the offset of ${name}`, offset));
  }

  count(name: string, count: Count | undefined): void {
    const onDevice = typeof count === "object" ? count : undefined;
    this.numbers.push(wholeNumber(name, onDevice ? onDevice.max : (count as number)));
    this.range(name, onDevice);
  }
}

function run(
  module: Module,
  name: PrimitiveExport,
  describe: (list: List) => void,
  encoder?: GPUCommandEncoder,
): void {
  const { driver } = module;
  const list = new List(module);
  const memory = module.allocations();
  try {
    describe(list);
    if (driver) driver.recordsForPage = encoder !== undefined;
    const error = module.errorFor(
      module.exports[name](encoder ? list.hold(encoder) : 0, memory.doubles(list.numbers)),
    );
    if (error) throw error;
  } finally {
    if (driver) driver.recordsForPage = false;
    for (const handle of list.handles) driver?.release(handle);
    memory.free();
  }
}

/** `nothing` stands for the arguments while the operation is prepared. */
async function prepare<Arguments>(
  module: Module,
  name: PrimitiveExport,
  nothing: Partial<Arguments>,
  describe: Describe<Arguments>,
): Promise<Recorder<Arguments>> {
  run(module, name, (list) => describe(list, nothing));
  await module.settle();
  return {
    record(encoder, what) {
      if (!encoder?.beginComputePass)
        throw new ZlaneError("invalid_argument", "record needs a GPUCommandEncoder");
      run(module, name, (list) => describe(list, what), encoder);
    },
  };
}

/** @internal */
export function createScan(
  module: Module,
  { type, exclusive = false }: ScanOptions,
): Promise<Recorder<ScanArguments>> {
  return prepare<ScanArguments>(module, "run_scan", { count: 0 }, (list, what) => {
    list.type("type", type);
    list.word("exclusive", exclusive);
    list.count("count", what.count);
    list.range("input", what.input);
    list.range("output", what.output ?? what.input);
    list.range("total", what.total);
  });
}

/** @internal */
export function createSort(module: Module, options: SortOptions): Promise<Recorder<SortArguments>> {
  const { keyType, valueBytes = 0, descending = false, beginBit = 0 } = options;
  return prepare<SortArguments>(module, "run_sort", { count: 0 }, (list, what) => {
    list.type("keyType", keyType);
    list.word("valueBytes", valueBytes);
    list.word("descending", descending);
    list.word("beginBit", beginBit);
    list.word("endBit", options.endBit ?? Number(keyType.slice(1)));
    list.count("count", what.count);
    list.range("keys", what.keys);
    list.range("sortedKeys", what.sortedKeys ?? what.keys);
    list.range("values", what.values);
    list.range("sortedValues", what.sortedValues ?? what.values);
  });
}

/** @internal */
export function createCompact(
  module: Module,
  { flagBytes = 4, itemBytes = 4 }: CompactOptions,
): Promise<Recorder<CompactArguments>> {
  return prepare<CompactArguments>(module, "run_compact", { count: 0 }, (list, what) => {
    list.word("flagBytes", flagBytes);
    list.word("itemBytes", itemBytes);
    list.count("count", what.count);
    for (const name of ["flags", "items", "output", "kept"] as const) list.range(name, what[name]);
  });
}

/** @internal */
export function createFill(module: Module): Promise<Recorder<FillArguments>> {
  return prepare<FillArguments>(module, "run_fill", { pattern: 0, length: 0 }, (list, what) => {
    const pattern =
      typeof what.pattern === "bigint"
        ? what.pattern
        : BigInt(wholeNumber("pattern", what.pattern as number));
    list.word("the pattern's low half", Number(pattern % 2n ** 32n));
    list.word("the pattern's high half", Number(pattern / 2n ** 32n));
    list.word("patternBytes", what.patternBytes ?? 1);
    list.range("target", what.target);
    list.count("start", what.start ?? 0);
    list.count("length", what.length);
  });
}
