// Tells what the user typed from the rest that the client sends in the user's name.
import type { JsonObject } from '../../../protocol/event.ts';
import { answersPart } from '../shared/answers.ts';
import { isObject, listOf, objectIn, objectOf, stringOf } from '../shared/json.ts';
import { attached, type Content, type Part, part, readContent, system } from '../shared/parts.ts';

export interface Speaker {
  isSubagent: boolean;
  /** The message of the latest prompt. */
  lastPrompt(): JsonObject;
}

const INJECTED = [
  ...['<session_context>', '<hook_context>', '- **Workspace Directories:**', 'Background execution update:\n'],
  ...['System: Please continue', 'System: Potential loop detected', 'User has manually exited Plan Mode.'],
  ...["Here is the user's editor context as a JSON", "Here is a summary of changes in the user's editor context"],
];
/** Not a prompt that begins with a path. */
const COMMAND = /^\s*(\/[\w:-]+(\s|$)|\?\s*$|I ran the following shell command:)/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([\s\S]*)\n<\/user_input>(?:\n|$)/;
const APPENDED = /\n+(<hook_context>|--- Content from referenced files ---)/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([\s\S]*)\n\nThe plan is stored at: /;

const hasResults = (content: unknown): boolean =>
  listOf(content).some((block) => isObject(objectOf(block).functionResponse));
const firstLine = (text: string): string => text.trim().split('\n', 1)[0] ?? '';

/** `displayContent` is what was typed, where the model was sent more, such as the files that it names. */
function typedIn({ displayContent, content }: JsonObject): string {
  return readContent(displayContent).text || (readContent(content).text.split(APPENDED, 1)[0] ?? '');
}

/** When a hook or the client makes the model go on, the message keeps the `displayContent` of the one before. */
function isContinuation(message: JsonObject, text: string, speaker: Speaker): boolean {
  if (hasResults(message.displayContent)) return true;
  const shown = readContent(message.displayContent).text;
  if (!shown || text.startsWith(shown)) return false;
  const last = speaker.lastPrompt();
  const isRepeated = firstLine(text) === firstLine(readContent(last.content).text);
  return STEERING.test(shown) || (shown === typedIn(last) && !isRepeated);
}

export function saidByUser(message: JsonObject, { text, media }: Content, speaker: Speaker): Part {
  const data = attached(media);
  const start = text.trimStart();
  if (INJECTED.some((opening) => start.startsWith(opening))) return system('context', text, data);
  if (speaker.isSubagent) return system('instruction', text, { author: 'agent', ...data });
  if (start === '') return system('attachment', text, data);
  if (isContinuation(message, text, speaker))
    return system(text === 'Please continue.' ? 'context' : 'hook-feedback', text, data);
  const hint = STEERING.exec(text)?.[1];
  if (hint !== undefined) return part('prompt', hint, { author: 'human', midTurn: true, context: text, ...data });
  if (hasResults(message.content)) return system('context', text, data);
  const typed = typedIn(message) || text;
  const human = { author: 'human', context: typed === text ? undefined : text, ...data };
  return COMMAND.test(text) ? system('command', typed, human) : part('prompt', typed, human);
}

/** What the user typed or chose in the dialog of a call that has ended. */
export function feedbackIn({ name, args }: JsonObject, callId: string, output: string): Part | undefined {
  if (name === 'exit_plan_mode') {
    const feedback = PLAN_FEEDBACK.exec(output)?.[1];
    return feedback ? system('feedback', feedback, { author: 'human', callId }) : undefined;
  }
  if (name !== 'ask_user') return undefined;
  const questions = listOf(objectOf(args).questions);
  const answers = Object.entries(objectOf(objectIn(output)?.answers)).map(([index, answer]) => ({
    question: stringOf(objectOf(questions[Number(index)]).question),
    answer: stringOf(answer),
  }));
  return answersPart(answers, callId);
}
