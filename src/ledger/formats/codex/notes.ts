// The lines that need no memory of earlier ones. A version here leaves out whatever migration rewrites.
import type { JsonObject } from '../../../protocol/event.ts';
import { idOf, listOf, objectOf, stringOf, without } from '../shared/json.ts';
import { type Part, part, readContent, system } from '../shared/parts.ts';
import type { Line } from './line.ts';

/** A part, and the values that tell it from others of its turn. */
export type Note = [Part, identity: unknown];

const SILENT_CHANNELS = new Set([
  ...['state', 'world_state', 'dynamic_tools_updated', 'id_allocation', 'security_risk_score'],
  'inter_agent_communication_metadata',
]);
/** Snapshots of files, the schemas of tools, and settings of a request. */
const SILENT_ITEMS = new Set(['ghost_snapshot', 'additional_tools', 'configuration_update', 'compaction_trigger']);
/** Bookkeeping, and events that repeat a response item. */
const SILENT_EVENTS = new Set([
  ...['task_started', 'task_complete', 'turn_started', 'turn_complete', 'item_started', 'thread_settings_applied'],
  ...['agent_reasoning', 'agent_reasoning_raw_content', 'Reasoning', 'Plan', 'context_compacted', 'ContextCompaction'],
  ...['patch_apply_begin', 'exec_command_begin', 'mcp_tool_call_begin', 'web_search_begin', 'image_generation_begin'],
  ...['image_generation_end', 'ImageGeneration', 'CollabAgentToolCall', 'dynamic_tool_call_request'],
  ...['HookPrompt', 'FunctionCallOutput', 'thread_queue_changed'],
]);
const TOOL_ENDS = new Set([
  ...['exec_command_end', 'CommandExecution', 'mcp_tool_call_end', 'McpToolCall', 'web_search_end', 'WebSearch'],
  ...['dynamic_tool_call_response', 'DynamicToolCall', 'view_image_tool_call', 'ImageView', 'Extension'],
]);
const NOTICES = new Set([
  ...['warning', 'stream_error', 'deprecation_notice', 'model_reroute', 'undo_completed'],
  ...['guardian_assessment', 'guardian_warning'],
]);
/** The bounds of a voice conversation, and pointers to items that the rollout has anyway. */
const SILENT_VOICE = new Set([
  ...['realtime_session_started', 'realtime_session_closed', 'bem_item_promoted', 'turn_input_accepted'],
]);
const OUTPUT_FIELDS = ['aggregated_output', 'formatted_output', 'stdout', 'stderr'];

const ITEM_TYPES = new Map([
  ['web_search_call', 'web-search'],
  ['tool_search_call', 'tool-search'],
  ['tool_search_output', 'tool-search'],
  ['image_generation_call', 'image'],
  ['compaction', 'compaction'],
  ['context_compaction', 'compaction'],
]);

const detailsOf = (body: JsonObject, ...used: string[]): JsonObject =>
  without(body, ['id', 'internal_chat_message_metadata_passthrough', ...used]);

function reasoning(body: JsonObject): Note[] {
  const { text, unknown } = readContent([...listOf(body.summary), ...listOf(body.content)]);
  if (!text && !body.encrypted_content && unknown.length === 0) return [];
  const attachments = unknown.length > 0 ? unknown : undefined;
  const thinking = part('thinking', text, { encrypted_content: body.encrypted_content || undefined, attachments });
  const data = { encrypted: thinking.data.encrypted_content, attachments: thinking.data.attachments };
  return [[{ ...thinking, data }, [text, body.encrypted_content || null]]];
}

function agentMessage(body: JsonObject): Note[] {
  const { text, media, unknown } = readContent(body.content);
  const details = { ...detailsOf(body), content: [...media, ...unknown] };
  return [[system('agent-message', text, { author: 'agent', details }), body.content]];
}

function itemNotes({ type, body }: Line): Note[] | undefined {
  if (SILENT_ITEMS.has(type)) return [];
  if (type === 'reasoning') return reasoning(body);
  if (type === 'agent_message') return agentMessage(body);
  // The app hands the model news, such as a message from another thread, as the output of no call.
  if (type === 'function_call_output' && !body.call_id && idOf(body.name))
    return [[system('notification', readContent(body.output).text, { name: body.name }), [body.name, body.output]]];
  const name = ITEM_TYPES.get(type);
  if (!name) return undefined;
  const details = detailsOf(body);
  return [[system(name, stringOf(objectOf(body.action).query) ?? '', { details }), details]];
}

/** A script's calls have no response item, so their ends are the only record of them. */
function toolEnd(body: JsonObject): Note[] {
  const callId = idOf(body.call_id ?? body.id);
  if (!callId?.startsWith('exec-')) return [];
  const output = stringOf(body.aggregated_output) || [body.stdout, body.stderr].filter(stringOf).join('\n');
  return [[system('script-step', output, { callId, details: detailsOf(body, ...OUTPUT_FIELDS) }), callId]];
}

function eventNotes({ type, body }: Line): Note[] | undefined {
  if (SILENT_EVENTS.has(type) || /^collab_\w+_(begin|end)$/.test(type)) return [];
  if (TOOL_ENDS.has(type)) return toolEnd(body);
  const note = (name: string, text: unknown, identity: unknown, data?: JsonObject): Note[] => [
    [system(name, stringOf(text) ?? '', { ...data, details: detailsOf(body) }), [name, identity]],
  ];
  if (NOTICES.has(type)) return note('notice', body.message ?? body.summary, body, { name: type });
  switch (type) {
    case 'turn_aborted':
      return note('interrupt', '', body.reason);
    case 'thread_rolled_back':
      return note('rewind', '', body.num_turns);
    case 'thread_goal_updated':
      return note('goal', objectOf(body.goal).objective, body.goal);
    case 'error':
      return note('error', body.message, body.message);
    case 'entered_review_mode':
    case 'EnteredReviewMode':
      return note('review', body.user_facing_hint, 'entered');
    case 'exited_review_mode':
    case 'ExitedReviewMode':
      return note('review', '', 'exited');
    case 'sub_agent_activity':
    case 'SubAgentActivity':
      return note('subagent', '', [body.agent_thread_id, body.kind], { child: idOf(body.agent_thread_id) });
    default:
      return undefined;
  }
}

/** A voice model hears the user, and hands requests to the agent as prompts. */
function voiceNotes({ channel, type, body }: Line): Note[] | undefined {
  if (SILENT_VOICE.has(type)) return [];
  const { role, text } = type === 'transcript_segment' ? body : objectOf(objectOf(body.channels).voice_transcript);
  if (typeof text !== 'string') return undefined;
  // It has the version of an unknown line, as which it may already be stored.
  return [[system('speech', text, { name: role }), { type: channel, payload: body }]];
}

/** Nothing at all, as opposed to no notes, if the line is of no known type. */
export function notesOf(line: Line): Note[] | undefined {
  if (SILENT_CHANNELS.has(line.channel)) return [];
  if (line.channel === 'response_item') return itemNotes(line);
  if (line.channel === 'event_msg') return eventNotes(line);
  if (line.channel === 'inter_agent_communication') return agentMessage(line.body);
  if (line.channel === 'realtime_item') return voiceNotes(line);
  if (line.channel !== 'compacted') return undefined;
  // Its `replacement_history` repeats earlier messages.
  const text = stringOf(line.body.message) ?? '';
  return [[system('compaction', text), ['compacted', text]]];
}
