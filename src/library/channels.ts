// `candor-mcp/channels`. Whatever is exported here is kept working in every later release.
import { ChannelHost } from '../app/channels.ts';
import { receiptOf, replyOf } from '../app/receipt.ts';
import { findHome } from '../platform/home.ts';
import { CHANNEL_OPERATIONS } from '../protocol/channel-operations.ts';
import type { Binding, ImportResult, Project, Revision, Routed } from '../protocol/channel-results.ts';
import type { Paging } from '../protocol/paging.ts';
import { checkInput, type Parameters } from '../protocol/parameters.ts';
import { toFailure } from '../protocol/problem.ts';
import type { Answer, Reply } from '../protocol/receipt.ts';
import type { List } from '../protocol/results.ts';
import { CandorError } from './error.ts';
import { methodsOf } from './methods.ts';

export type { ChatCommand } from '../protocol/channel-results.ts';
export type { Answer, Receipt } from '../protocol/receipt.ts';
export type { Binding, ImportResult, List, Paging, Project, Revision, Routed };
export { CandorError };

export interface ChannelsOptions {
  /** A folder to use instead of `CANDOR_HOME`. */
  home?: string;
}

/** Arguments come in order, followed by the options; or all come in one object. */
type Method<Args extends unknown[], Named, Options, Result> = {
  (...args: [...Args, options?: Options]): Promise<Answer<Result>>;
  (input: Named & Options): Promise<Answer<Result>>;
};

type Chat = { channel: string; chat: string };
type ChatMethod<Options, Result> = Method<[channel: string, chat: string], Chat, Options, Result>;

/** One method for each channel command. Each resolves only after its commit, or rejects with a `CandorError`. */
export interface Channels {
  route: Method<
    [channel: string, chat: string, text: string | undefined],
    Chat & { text?: string },
    { messageId?: string },
    Routed
  > &
    ((channel: string, chat: string) => Promise<Answer<Routed>>);
  get: ChatMethod<object, Binding | null>;
  /** A `project` is a name, a folder, or null for none. */
  bind: ChatMethod<{ session?: string; project?: string | null; ifRevision?: number }, Binding>;
  list: Method<[channel: string | undefined], { channel?: string }, Paging, List<Binding>> &
    (() => Promise<Answer<List<Binding>>>);
  history: ChatMethod<Paging, List<Revision>>;
  addProject: Method<[name: string, dir: string], { name: string; dir: string }, object, Project>;
  listProjects(paging?: Paging): Promise<Answer<List<Project>>>;
  removeProject: Method<[name: string], { name: string }, object, Project>;
  import: Method<[file: string], { file: string }, { channel?: string }, ImportResult>;
  /** Releases the file. Nothing is lost without it, and an open store does not keep a program running. */
  close(): Promise<void>;
}

type Name = keyof typeof CHANNEL_OPERATIONS;

const NAMES: Record<Exclude<keyof Channels, 'close'>, Name> = {
  route: 'channel route',
  get: 'channel get',
  bind: 'channel bind',
  list: 'channel list',
  history: 'channel history',
  addProject: 'channel project add',
  listProjects: 'channel project list',
  removeProject: 'channel project remove',
  import: 'channel import',
};

/** Opens the channel store in this process. Any number of instances and processes may have it open. */
export function openChannels(options: ChannelsOptions = {}): Channels {
  // A path here would silently open the default store.
  if (typeof options !== 'object')
    throw new CandorError(
      { code: 'bad-usage', cause: 'The options are not an object.', remedy: 'Pass { home }.' },
      receiptOf(),
    );
  const host = new ChannelHost(findHome(options.home));
  const call = (name: Name, input: unknown): Reply => {
    try {
      // guard: channels-library-input
      return replyOf(host.answer(name, checkInput(CHANNEL_OPERATIONS[name].parameters, input), undefined));
    } catch (error) {
      return replyOf({ error: toFailure(error), evidence: {} });
    }
  };
  const parametersOf = (name: Name): Parameters => CHANNEL_OPERATIONS[name].parameters;
  return methodsOf(NAMES, { noun: 'channel store', parametersOf, call, close: () => host.close() }) as Channels;
}
