import type { Guard } from '../guard.ts';

export const PROOFS: Guard[] = [];
