// Reads Linux's /proc. A process may end between any two reads, and is then absent, not an error.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { errorCode, isMissing } from '../../src/platform/errors.ts';

export interface ProcessState {
  /** With the pid, this identifies a process: pids are reused. */
  startTick: number;
  isZombie: boolean;
  isStopped: boolean;
  /** User and system time of all its threads. */
  cpuMs: number;
  /** The same for the descendants that were waited for. */
  reapedCpuMs: number;
  residentBytes: number;
}

/** Field numbers of /proc/PID/stat, as in proc(5). */
const FIELD = { state: 3, utime: 14, stime: 15, cutime: 16, cstime: 17, starttime: 22, rss: 24 };

let units: { tickMs: number; pageBytes: number } | undefined;

function findUnits(): NonNullable<typeof units> {
  if (!existsSync('/proc/thread-self/children'))
    throw new Error('The benchmark needs Linux, with /proc/PID/task/TID/children, to follow processes.');
  const getconf = (name: string): number => Number(execFileSync('getconf', [name], { encoding: 'utf8' }));
  return { tickMs: 1000 / getconf('CLK_TCK'), pageBytes: getconf('PAGESIZE') };
}

function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error) || errorCode(error) === 'ESRCH') return undefined;
    throw error;
  }
}

export function stateOf(pid: number): ProcessState | undefined {
  units ??= findUnits();
  const text = unlessGone(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (!text) return undefined;
  // The program's name comes before the state, and may hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (name: keyof typeof FIELD): number => Number(fields[FIELD[name] - FIELD.state]);
  return {
    startTick: field('starttime'),
    isZombie: fields[0] === 'Z',
    isStopped: fields[0] === 'T',
    cpuMs: (field('utime') + field('stime')) * units.tickMs,
    reapedCpuMs: (field('cutime') + field('cstime')) * units.tickMs,
    residentBytes: field('rss') * units.pageBytes,
  };
}

export function childrenOf(pid: number): number[] {
  return (unlessGone(() => readdirSync(`/proc/${pid}/task`)) ?? []).flatMap((thread) => {
    const listed = unlessGone(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'));
    return listed?.match(/\d+/g)?.map(Number) ?? [];
  });
}

/** The running processes of this user that have this `NAME=value` in their environment. */
export function processesWith(variable: string): { pid: number; args: string; residentBytes: number }[] {
  return readdirSync('/proc').flatMap((name) => {
    const pid = Number(name);
    const strings = (file: string): string[] => {
      try {
        return unlessGone(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.split('\0') ?? [];
      } catch (error) {
        if (errorCode(error) === 'EACCES') return [];
        throw error;
      }
    };
    const state = pid > 0 && strings('environ').includes(variable) && stateOf(pid);
    return state ? { pid, args: strings('cmdline').join(' '), residentBytes: state.residentBytes } : [];
  });
}

export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  unlessGone(() => process.kill(pid, signal));
}
