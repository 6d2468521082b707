// An entry's marker says whose data it holds. It is all that a cleanup may go by.

import { isAbsolute, join } from 'node:path';
import * as z from 'zod/mini';
import { errorCode, errorMessage, isMissing } from '../platform/errors.ts';
import { readRegularFile, writeAtomically } from '../platform/files.ts';
import { shortHash } from '../platform/paths.ts';

const MARKER_FILE = 'marker.json';
const MARKER_BYTES = 16 * 1024 * 1024;

const AbsolutePath = z.string().check(z.refine((path) => isAbsolute(path) && !path.includes('\0')));

const Marker = z.object({
  version: z.literal(1),
  /** The schema of the entry's database. */
  schema: z.int(),
  /** The roots that have been indexed into it. */
  roots: z.array(
    z.object({
      path: AbsolutePath,
      volume: z.object({ mountPoint: AbsolutePath, id: z.string(), bornMs: z.number() }),
    }),
  ),
  /** Damage can leave a marker well formed. Earlier versions write no digest, and drop it when they rewrite one. */
  digest: z.optional(z.string()),
});

export type Marker = z.infer<typeof Marker>;
export type MarkedRoot = Marker['roots'][number];

export const markerPath = (entry: string): string => join(entry, MARKER_FILE);

function digestOf({ schema, roots }: Marker): string {
  const fields = roots.map(({ path, volume }) => [path, volume.mountPoint, volume.id, volume.bornMs]);
  return shortHash(JSON.stringify([schema, fields]), 16);
}

export function readMarker(entry: string): { marker: Marker } | { why: string } {
  try {
    const { bytes } = readRegularFile(markerPath(entry), { maxBytes: MARKER_BYTES });
    const { data, error } = Marker.safeParse(JSON.parse(bytes.toString('utf8')));
    // guard: marker-digest
    if (data?.digest !== undefined && data.digest !== digestOf(data))
      return { why: 'its marker does not match its digest' };
    return data
      ? { marker: data }
      : { why: `its marker is damaged at ${error.issues[0]?.path.join('.') || 'the top'}` };
  } catch (error) {
    if (error instanceof SyntaxError) return { why: 'its marker is not valid JSON' };
    return {
      why: isMissing(error)
        ? 'it has no marker'
        : `its marker cannot be read (${errorCode(error) ?? errorMessage(error)})`,
    };
  }
}

export function writeMarker(entry: string, marker: Marker): void {
  writeAtomically(markerPath(entry), `${JSON.stringify({ ...marker, digest: digestOf(marker) }, null, 2)}\n`);
}
