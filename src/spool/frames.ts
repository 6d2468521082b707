/** Bytes of a source, after any decompression. */
export interface Range {
  offset: number;
  length: number;
}

/**
 * A record, or bytes that are not one. The range leaves out any BOM and line end. `why` quotes nothing from
 * the file; `text` is the bytes decoded with losses, may hold secrets, and is empty for a line over the limit.
 */
export type Frame = Range & ({ record: unknown } | { why: string; text: string });

export function endOf({ offset, length }: Range): number {
  return offset + length;
}
