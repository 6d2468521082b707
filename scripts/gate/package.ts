// The package as a user's project holds it.
import { join } from 'node:path';
import { run } from '../support/command.ts';
import { writeFiles } from '../support/scratch.ts';

export const packageIn = (project: string): string => join(project, 'node_modules', 'candor-mcp');
export const executableIn = (project: string): string => join(project, 'node_modules', '.bin', 'candor');

/** Makes `project` a new project that depends on `spec`, and returns it. */
export async function installInto(project: string, spec: string, ...flags: string[]): Promise<string> {
  writeFiles(project, { 'package.json': JSON.stringify({ name: 'consumer', private: true, type: 'module' }) });
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...flags, spec], { cwd: project });
  return project;
}
