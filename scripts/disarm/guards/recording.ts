import type { Guard } from '../guard.ts';

export const RECORDING: Guard[] = [];
