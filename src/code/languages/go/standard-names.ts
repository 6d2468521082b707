// The names that Go itself declares.
import { words } from '../natives.ts';

export const BASIC_TYPES: ReadonlySet<string> = words(`
  bool byte complex128 complex64 float32 float64 int int16 int32 int64 int8 rune string uint uint16 uint32 uint64
  uint8 uintptr`);

export const PREDECLARED: ReadonlySet<string> = words(`
  any append cap clear close comparable complex copy delete error imag len make max min new panic print println real
  recover`);
