// The channels' part of the table of operations.
import type { Operation } from './operation.ts';
import { PAGING } from './paging.ts';
import * as render from './render/channels.ts';

const CHAT = {
  channel: { type: 'string', positional: true, about: 'Such as slack or telegram.' },
  chat: { type: 'string', positional: true, about: "The chat's id in that channel." },
} as const;

const NAME = { type: 'string', positional: true, about: 'What chats call the project.' } as const;

export const CHANNEL_OPERATIONS = {
  'channel route': {
    summary: "Give a chat's session and project, after any chat command in its text.",
    details: 'A first message binds the chat to a new session. Put `--` before text that may start with a dash.',
    scope: 'channel',
    effect: 'write',
    tool: { name: 'channel_route', isExtra: true },
    parameters: {
      ...CHAT,
      text: { type: 'text', positional: true, about: 'The message, as it was typed.' },
      messageId: {
        type: 'string',
        placeholder: 'ID',
        about: 'Makes a redelivery give the same result and change nothing.',
      },
    },
    examples: ["channel route slack C024BE91L '/new fix the build' --message-id 1712.0042"],
    render: render.routed,
  },
  'channel get': {
    summary: "Give a chat's binding, or null.",
    scope: 'channel',
    effect: 'read',
    tool: { name: 'channel_get', isExtra: true },
    parameters: CHAT,
    examples: ['channel get telegram -1001234'],
    render: render.binding,
  },
  'channel bind': {
    summary: "Set a chat's session or project. What is not given stays.",
    scope: 'channel',
    effect: 'write',
    tool: { name: 'channel_bind', isExtra: true },
    parameters: {
      ...CHAT,
      session: { type: 'string', placeholder: 'ID', about: 'The session.' },
      project: {
        type: 'string',
        nullable: true,
        placeholder: 'DIR',
        about: "A project's name, or a folder. Empty text or null means none.",
      },
      ifRevision: {
        type: 'count',
        from: 0,
        placeholder: 'N',
        about: 'Only if the chat is at this revision, or for 0 has no binding.',
      },
    },
    examples: ['channel bind slack C024BE91L --session release-7 --project . --if-revision 1'],
    render: render.binding,
  },
  'channel list': {
    summary: 'List the bindings.',
    scope: 'channel',
    effect: 'read',
    tool: { name: 'channel_list', isExtra: true },
    parameters: { channel: { ...CHAT.channel, required: false, about: 'Only this channel.' }, ...PAGING },
    examples: ['channel list slack'],
    render: render.bindings,
  },
  'channel history': {
    summary: "List every revision of a chat's binding, oldest first.",
    scope: 'channel',
    effect: 'read',
    tool: { name: 'channel_history', isExtra: true },
    parameters: { ...CHAT, ...PAGING },
    examples: ['channel history slack C024BE91L'],
    render: render.history,
  },
  'channel project add': {
    summary: 'Let chats switch to a folder, by a name.',
    scope: 'channel',
    effect: 'write',
    tool: { name: 'channel_project_add', isExtra: true },
    parameters: { name: NAME, dir: { type: 'string', positional: true, about: 'Its folder.' } },
    examples: ['channel project add shop .'],
    render: render.added,
  },
  'channel project list': {
    summary: 'List the projects that chats may switch to.',
    scope: 'channel',
    effect: 'read',
    tool: { name: 'channel_project_list', isExtra: true },
    parameters: PAGING,
    examples: ['channel project list'],
    render: render.projects,
  },
  'channel project remove': {
    summary: 'Stop offering a project. Chats that are on it stay there.',
    scope: 'channel',
    effect: 'write',
    parameters: { name: NAME },
    examples: ['channel project remove shop'],
    render: render.removed,
  },
  'channel import': {
    summary: 'Read the bindings of a `<channel>.state.json`, all or none.',
    details: 'A binding that the store has already is kept.',
    scope: 'channel',
    effect: 'write',
    tool: { name: 'channel_import', isExtra: true },
    parameters: {
      file: { type: 'string', positional: true, about: 'The state file.' },
      channel: { type: 'string', about: "The channel, if the file's name does not give it." },
    },
    examples: ['channel import feishu.state.json'],
    render: render.imported,
  },
} as const satisfies Record<string, Operation>;
