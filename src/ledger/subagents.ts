// Tells the sessions that an agent spawned from those that the user forked. Both name a parent.
import { append } from '../platform/collections.ts';
import type { Database } from '../platform/sqlite.ts';
import { dataField } from './store/events.ts';
import { type SessionRow, sessionNamed, toSession } from './store/sessions.ts';

const OF_SESSION = 'FROM listing JOIN contents USING (position) WHERE session = ?';

/** The sessions that this one's events name as spawned, each with the kind of that event. */
function childrenNamedBy(db: Database, row: SessionRow | undefined): { child: string; kind: string }[] {
  const sql = `SELECT DISTINCT ${dataField('child')} AS child, kind ${OF_SESSION}
    AND kind IN ('tool-result', 'system') AND child IS NOT NULL`;
  return row ? db.all(sql, row.key) : [];
}

/** Codex gives a fork a parent too. It takes evidence to count as a subagent, because erasure goes by this. */
export function isSubagent(db: Database, row: SessionRow): boolean {
  const { parent } = toSession(row);
  if (parent === null) return false;
  if (row.agent === 'gemini' || row.id.startsWith(`${parent}/`)) return true;
  const first = (field: string, kind: string): unknown =>
    db.value(`SELECT ${dataField(field)} ${OF_SESSION} AND kind = ? ORDER BY slot LIMIT 1`, row.key, kind);
  if (first('details.isSubagent', 'system') === 1) return true;
  const author = first('author', 'prompt');
  // guard: fork-is-no-subagent
  if (author !== undefined) return author === 'agent';
  return childrenNamedBy(db, sessionNamed(db, parent)).some(({ child }) => child === row.id);
}

/** The recorded sessions by the parent that they name. */
export function sessionsByParent(db: Database): Map<string, SessionRow[]> {
  const children = new Map<string, SessionRow[]>();
  for (const row of db.all<SessionRow>("SELECT * FROM sessions WHERE summary ->> '$.parent' IS NOT NULL ORDER BY key"))
    append(children, toSession(row).parent as string, row);
  return children;
}

/** The subagents that only the results of a session's calls link to it. They need not be recorded. */
function spawnedByCalls(db: Database, row: SessionRow): string[] {
  const { parent } = toSession(row);
  const results = childrenNamedBy(db, row).flatMap(({ child, kind }) => (kind === 'tool-result' ? [child] : []));
  if (row.agent === 'claude') {
    // A nested subagent names the main session as its parent. One that the main session spawned is only a sibling.
    const siblings = parent === null ? [] : childrenNamedBy(db, sessionNamed(db, parent)).map(({ child }) => child);
    return results.filter((child) => child.startsWith(`${parent ?? row.id}/`) && !siblings.includes(child));
  }
  // Gemini CLI names the parent only in the file's path, which a copy loses. Any output of Codex may have an `agent_id`.
  return results.filter((child) => {
    const recorded = sessionNamed(db, child);
    return !recorded || (row.agent === 'gemini' && recorded.agent === 'gemini' && toSession(recorded).parent === null);
  });
}

/** The ids of a session and of its subagents, at any depth. */
export function withSubagents(db: Database, session: string, byParent = sessionsByParent(db)): string[] {
  const found = new Set([session]);
  // A set's iterator also visits what is added meanwhile.
  for (const id of found) {
    const row = sessionNamed(db, id);
    // The id still tells a Claude Code subagent when an erasure has taken its `parent`.
    const byId = db.all<SessionRow>(
      "SELECT * FROM sessions WHERE id > ?1 || '/' AND id < ?1 || '0' AND agent = 'claude'",
      id,
    );
    // guard: subagents-of-every-agent
    const stated = (byParent.get(id) ?? []).filter((child) => isSubagent(db, child));
    for (const child of [...byId, ...stated]) found.add(child.id);
    for (const child of row ? spawnedByCalls(db, row) : []) found.add(child);
  }
  return [...found];
}
