// Public transcripts and test vectors. They are other people's data, and are kept outside the repository.
import { resolve } from 'node:path';
import { PROJECT } from '../support/build.ts';

export const reference = (...parts) => resolve(PROJECT, process.env.CANDOR_REFERENCE ?? '../shared', ...parts);
