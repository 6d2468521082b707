// What each chat command changes, and what the bot says to it. It reads and writes no store.
import { clip } from '../platform/text.ts';
import type { Binding, ChatCommand, Project } from '../protocol/channel-results.ts';
import { type Change, newSession } from './bindings.ts';
import { faultOfFolder, projectsMatching } from './projects.ts';

/** Chat services cut or refuse long messages. */
const PROJECTS_LISTED = 50;

export interface Effect {
  change?: Change;
  candidates?: string[];
  /** Given the binding after the change. */
  reply(binding: Binding): string;
}

function listed(projects: Project[], current: string | null): string {
  if (projects.length === 0) return 'No projects have been set up.';
  const lines = projects
    .slice(0, PROJECTS_LISTED)
    .map(({ name, path }) => `- ${name}${path === current ? ' (current)' : ''}`);
  const more = projects.length - lines.length;
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

const nameOf = (projects: Project[], project: string): string | undefined =>
  projects.find(({ path }) => path === project)?.name;

function switchProject(projects: Project[], typed: string): Effect {
  // People copy the brackets of the hint, or quote a name.
  const asTyped = projectsMatching(projects, typed);
  const matches =
    asTyped.length > 0 ? asTyped : projectsMatching(projects, typed.replace(/^[<"'“‘`](.*)[>"'”’`]$/s, '$1'));
  const stay = (why: string, candidates: Project[]): Effect => ({
    candidates: candidates.map(({ name }) => name),
    reply: ({ project }) => `${why}\n${listed(candidates, project)}`,
  });
  const [match, ...others] = matches;
  if (typed === '') return stay('Say which project: /switch-project <name>', projects);
  // The typed name is not repeated: in a reply, a mention or a link in it would be the bot's own.
  if (!match) return stay('No project has that name, so nothing changed. The projects are:', projects);
  if (others.length > 0) return stay('Several projects fit, so nothing changed. Which one?', matches);
  const fault = faultOfFolder(match.path);
  if (fault) return stay(`The folder of ${match.name} ${fault}, so nothing changed. The projects are:`, projects);
  return {
    change: { session: newSession(), project: match.path },
    reply: () => `Switched to ${match.name}, in a new session.`,
  };
}

function status(projects: Project[], { session, project }: Binding): string {
  const [name, fault] = project === null ? [] : [nameOf(projects, project), faultOfFolder(project)];
  const where = name ? `${name} (${project})` : (project ?? 'none');
  return `Session: ${session}\nProject: ${where}${fault ? `, whose folder ${fault}` : ''}`;
}

export function effectOf(command: ChatCommand, argument: string, projects: Project[]): Effect {
  switch (command) {
    case 'new':
      return {
        change: { session: newSession() },
        reply: ({ project }) =>
          `Started a new session${project === null ? '' : ` in ${nameOf(projects, project) ?? project}`}.`,
      };
    case 'projects':
      return { reply: ({ project }) => `${projects.length > 0 ? 'Projects:\n' : ''}${listed(projects, project)}` };
    case 'switch-project':
      return switchProject(projects, clip(argument, 1000));
    case 'status':
      return { reply: (binding) => status(projects, binding) };
  }
}
