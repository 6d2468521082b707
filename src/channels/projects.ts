// The folders that chats may switch to. A chat names one from this list; what it types is never a path.
import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { errorCode, errorMessage, faultOfPath, isMissing } from '../platform/errors.ts';
import { canonical } from '../platform/paths.ts';
import type { Database } from '../platform/sqlite.ts';
import { clip } from '../platform/text.ts';
import type { Project } from '../protocol/channel-results.ts';
import { Problem } from '../protocol/problem.ts';

export function allProjects(db: Database): Project[] {
  return db.all<Project>('SELECT name, path FROM projects ORDER BY name').map((row) => ({ ...row }));
}

const pathOfProject = (db: Database, name: string): string | undefined =>
  db.value('SELECT path FROM projects WHERE name = ?', name);

/** Why nothing can be done in this folder, if that is so. */
export function faultOfFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? undefined : 'is not a folder';
  } catch (error) {
    return isMissing(error) ? 'does not exist' : `cannot be reached (${errorCode(error) ?? errorMessage(error)})`;
  }
}

function noSuchProject(cause: string): Problem {
  return new Problem('no-such-project', {
    cause,
    remedy: '`candor channel project list` gives the names. A folder must exist.',
  });
}

export function existingFolder(path: string): string {
  const fault = faultOfFolder(path);
  if (fault) throw noSuchProject(`${path} ${fault}.`);
  return canonical(path);
}

function possibleFolder(path: string): string {
  try {
    return canonical(path);
  } catch (error) {
    // It refuses the path and says why, where the error itself would be taken for one of the store.
    if (faultOfPath(error)) return existingFolder(path);
    throw error;
  }
}

/** For `bind`: a name from the list, or else a folder. An absolute path is taken on trust, as it may be mounted later. */
export function resolveProject(db: Database, given: string, cwd: string | undefined): string | null {
  if (given === '') return null;
  return (
    pathOfProject(db, given) ?? (isAbsolute(given) ? possibleFolder(given) : existingFolder(resolve(cwd ?? '', given)))
  );
}

export function addProject(db: Database, { name, path }: Project): void {
  const known = pathOfProject(db, name);
  if (known === undefined) db.run('INSERT INTO projects VALUES (?, ?)', name, path);
  else if (known !== path) {
    throw new Problem('project-exists', {
      cause: `The project "${name}" is at ${known}.`,
      remedy: 'Choose another name, or remove that project first.',
    });
  }
}

export function removeProject(db: Database, name: string): Project {
  const path = pathOfProject(db, name);
  if (path === undefined) throw noSuchProject(`No project is called "${clip(name, 80)}".`);
  db.run('DELETE FROM projects WHERE name = ?', name);
  return { name, path };
}

const folded = (name: string): string => name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();

/** The projects that fit best: by exact name, else ignoring case, else by a part of the name. */
export function projectsMatching(projects: Project[], typed: string): Project[] {
  const wanted = folded(typed);
  const tests: ((name: string) => boolean)[] = [
    (name) => name === typed,
    (name) => folded(name) === wanted,
    (name) => folded(name).includes(wanted),
  ];
  const matches = tests.map((test) => projects.filter(({ name }) => test(name)));
  return wanted === '' ? [] : (matches.find((found) => found.length > 0) ?? []);
}
