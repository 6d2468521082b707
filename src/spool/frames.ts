/** Bytes of a source, after any decompression. */
export interface Range {
  offset: number;
  length: number;
}
