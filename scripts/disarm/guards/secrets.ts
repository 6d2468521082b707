import type { Guard } from '../guard.ts';

export const SECRETS: Guard[] = [];
