// How every peer runs: with a scratch home, with its reporting turned off, and with no network where that can be had.
import { spawnSync } from 'node:child_process';
import type { Command } from '../command.ts';
import { scratchEnvironment } from './tool.ts';

const SETTINGS = {
  DO_NOT_TRACK: '1',
  NO_UPDATE_CHECK: '1',
  CODEGRAPH_TELEMETRY: '0',
  CODEGRAPH_NO_UPDATE_CHECK: '1',
  CODEGRAPH_NO_DOWNLOAD: '1',
};

export type Launcher = (cwd: string, ...args: string[]) => Command;

export interface Confinement {
  /** Whether the network is taken away, in words. */
  about: string;
  /** Commands that start with `file` and `leading`, and share one new home. */
  launcher(file: string, leading: string[], settings?: Record<string, string>): Launcher;
}

export function confinement(): Confinement {
  // The second form needs no privileges.
  const offline = ['-n', '-rn'].find((flags) => spawnSync('unshare', [flags, 'true']).status === 0);
  return {
    about: offline ? 'with no network' : 'with the network: `unshare` is not available',
    launcher(file, leading, settings) {
      const env = { ...scratchEnvironment(), ...SETTINGS, ...settings };
      return (cwd, ...args) =>
        offline
          ? { file: 'unshare', args: [offline, file, ...leading, ...args], cwd, env }
          : { file, args: [...leading, ...args], cwd, env };
    },
  };
}
