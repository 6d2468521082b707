// Binds each channel operation to the store. It runs in the caller's process, and is synchronous from call to commit.
import { resolve } from 'node:path';
import { allBindings, bindingOf, type Chat, checkRevision, historyOf, revise } from '../channels/bindings.ts';
import { checkIds } from '../channels/ids.ts';
import { importChats } from '../channels/import.ts';
import {
  addProject,
  allProjects,
  existingFolder,
  faultOfFolder,
  removeProject,
  resolveProject,
} from '../channels/projects.ts';
import { route } from '../channels/route.ts';
import { channelOf, readStateFile } from '../channels/state-file.ts';
import { ChannelStore } from '../channels/store.ts';
import { unique } from '../platform/collections.ts';
import type { Home } from '../platform/home.ts';
import { clip } from '../platform/text.ts';
import type { Binding } from '../protocol/channel-results.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Input, Result, Scoped } from '../protocol/operations.ts';
import { paginateBy } from '../protocol/paging.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import type { Evidence, Gap, Outcome } from '../protocol/receipt.ts';
import { counted } from '../protocol/render/words.ts';

interface Context {
  store: ChannelStore;
  /** Relative paths are from here. */
  cwd: string | undefined;
  evidence: Evidence;
}

type Handlers = { [Name in Scoped<'channel'>]: (context: Context, input: Input<Name>) => Result<Name> };

function gapsOf(folders: (string | null | undefined)[]): Gap[] {
  return folders.flatMap((path) => {
    const fault = path && faultOfFolder(path);
    return fault ? [{ path, why: `the project's folder ${fault}` }] : [];
  });
}

/** Puts a chat's revision in the receipt. It is 0 for a chat with no binding. */
function cite({ evidence }: Context, { channel, chat }: Chat, binding: Binding | undefined): void {
  evidence.channel = { channel, chat, revision: binding?.revision ?? 0 };
  evidence.gaps = gapsOf([binding?.project]);
}

const checkChat = ({ channel, chat }: Chat): void => checkIds({ channel, 'chat id': chat });

const handlers: Handlers = {
  'channel route'(context, input) {
    checkChat(input);
    checkIds({ 'message id': input.messageId });
    const { result, isRedelivery } = context.store.write((db) => route(db, input, input.text ?? '', input.messageId));
    cite(context, input, result);
    if (isRedelivery) context.evidence.redelivered = true;
    return result;
  },
  'channel get'(context, input) {
    checkChat(input);
    const binding = context.store.read((db) => bindingOf(db, input));
    cite(context, input, binding);
    return binding ?? null;
  },
  'channel bind'(context, input) {
    const { session, project, ifRevision } = input;
    checkChat(input);
    checkIds({ 'session id': session });
    if (session === undefined && project === undefined)
      throw new Problem('bad-usage', {
        cause: 'There is nothing to bind.',
        remedy: 'Give a session, a project or both.',
      });
    const binding = context.store.write((db) => {
      const now = bindingOf(db, input);
      // A refusal's receipt says where the chat stands.
      cite(context, input, now);
      // guard: revision-check
      checkRevision(now, ifRevision);
      return revise(
        db,
        input,
        now,
        { session, project: project === undefined ? undefined : resolveProject(db, project, context.cwd) },
        'bind',
      );
    });
    cite(context, input, binding);
    return binding;
  },
  'channel list'({ store }, { channel, ...paging }) {
    checkIds({ channel });
    return paginateBy(
      store.read((db) => allBindings(db, channel)),
      paging,
      (each) => `${each.channel}\0${each.chat}`,
    );
  },
  'channel history'(context, input) {
    checkChat(input);
    const revisions = context.store.read((db) => historyOf(db, input));
    cite(context, input, revisions.at(-1));
    return paginateBy(revisions, input, undefined);
  },
  'channel project add'({ store, cwd }, { name, dir }) {
    checkIds({ "project's name": name.trim() });
    const project = { name: name.trim(), path: existingFolder(resolve(cwd ?? '', dir)) };
    store.write((db) => addProject(db, project));
    return project;
  },
  'channel project list'({ store, evidence }, paging) {
    const page = paginateBy(store.read(allProjects), paging, ({ name }) => name);
    evidence.gaps = gapsOf(page.items.map(({ path }) => path));
    return page;
  },
  'channel project remove': ({ store }, { name }) => store.write((db) => removeProject(db, name.trim())),
  'channel import'({ store, cwd, evidence }, { file, channel: named }) {
    const path = resolve(cwd ?? '', file);
    const state = readStateFile(path);
    const channel = named ?? channelOf(path);
    checkIds({ channel });
    const result = store.write((db) => importChats(db, channel, state));
    evidence.gaps = gapsOf(unique([...state.chats.values()].map(({ project }) => project))).slice(0, LIMITS.gapsListed);
    const unbound = [...state.chats.values()].filter(({ session }) => session === undefined).length;
    const notes = [
      ...(unbound > 0
        ? [`the file gives ${counted(unbound, 'chat')} a project and no session; a new chat gets a random one`]
        : []),
      ...(state.unknown.length > 0 ? [`fields that were not read: ${clip(state.unknown.join(', '), 200)}`] : []),
    ];
    if (notes.length > 0) evidence.notes = notes;
    return result;
  },
};

export class ChannelHost {
  private readonly store: ChannelStore;

  constructor(home: Home) {
    this.store = new ChannelStore(home.state);
  }

  /** `input` has been checked against the operation's parameters. Never throws: a failure is an outcome too. */
  answer(name: Scoped<'channel'>, input: unknown, cwd: string | undefined): Outcome {
    const evidence: Evidence = { db: this.store.path };
    try {
      const result = (handlers[name] as (context: Context, input: unknown) => unknown)(
        { store: this.store, cwd, evidence },
        input,
      );
      evidence.freshness = { state: 'current', checkedBy: 'transaction' };
      evidence.gaps ??= [];
      return { result, evidence };
    } catch (error) {
      return { error: toFailure(error), evidence };
    }
  }

  close(): void {
    this.store.close();
  }
}
