/** The names of the C++ library's codes. */
export type ErrorCode =
  | "not_zstandard"
  | "truncated"
  | "corrupt"
  | "checksum_mismatch"
  | "output_too_small"
  | "dictionary_needed"
  | "window_too_large"
  | "invalid_argument"
  | "device_unavailable"
  | "out_of_memory"
  | "device_lost"
  | "device_error";

/** Input that does not decode, a bad argument, or a failure of the device. */
export class ZlaneError extends Error {
  override readonly name = "ZlaneError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** @internal Checks a number of bytes or of elements, which WebAssembly would silently round or wrap. */
export function wholeNumber(name: string, value: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw new ZlaneError("invalid_argument", `${name} is ${value}, and must be a whole number up to ${most}`);
}
