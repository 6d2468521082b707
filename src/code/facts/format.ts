// What `pack` and `unpack` agree on: tables of strings, expressions and symbols that refer to each other by number.
// The format is private to one extractor version, so it may change freely.
import { BUILTIN, NOTHING, UNKNOWN } from './expressions.ts';
import { BINARY_OPS, type Expr, type Facts, POSITION_OPS, UNARY_OPS } from './facts.ts';

const NAMES: Expr['op'][] = ['builtin', 'free', 'starred', 'module', 'package'];
const NAMED_IN: Expr['op'][] = ['member', 'lookup', ...POSITION_OPS];
/** In this order, so that a code tells which operands follow it. */
export const OPS: Expr['op'][] = ['symbol', ...NAMES, ...NAMED_IN, ...BINARY_OPS, ...UNARY_OPS];
export const OP_CODES = new Map(OPS.map((op, code) => [op, code]));
export const hasName = (code: number): boolean => code > 0 && code <= NAMES.length + NAMED_IN.length;
export const hasOf = (code: number): boolean => code > NAMES.length;
export const hasOther = (code: number): boolean =>
  code > NAMES.length + NAMED_IN.length && code < OPS.length - UNARY_OPS.length;
/** The first expressions of every file. Number 0 is "none". */
export const CONSTANTS: (Expr | undefined)[] = [undefined, UNKNOWN, BUILTIN, NOTHING];

export interface Header extends Pick<Facts, 'starNames' | 'condition' | 'gap' | 'leftoverLines'> {
  strings: string[];
}
