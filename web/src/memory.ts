/** Views of the module's memory. One is good only until the module next runs, as its memory may then grow. */
export class Memory {
  private memory?: WebAssembly.Memory;

  attach(memory: WebAssembly.Memory): void {
    this.memory = memory;
  }

  private get buffer(): ArrayBuffer {
    return this.memory?.buffer ?? new ArrayBuffer(0);
  }

  bytes(address: number, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.buffer, address, size);
  }

  words(address: number, count: number): Uint32Array {
    return new Uint32Array(this.buffer, address, count);
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.buffer, address, count);
  }

  /** Text that ends in a zero byte. */
  string(address: number): string {
    const rest = new Uint8Array(this.buffer, address);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }
}
