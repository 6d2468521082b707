import type { Guard } from '../guard.ts';

const READER = 'test/quick/formats-claude.test.ts';
const PROMPTS = 'test/why-prompts.test.ts';

export const CLAUDE_AND_PROMPTS: Guard[] = [
  {
    name: 'copied-usage',
    edits: [{ find: '!mayHaveCopy(record)', replace: 'true' }],
    test: { file: READER, title: 'is not doubled by its own file, whichever is recorded first' },
    message: 'tokens are doubled',
  },
  {
    name: 'shared-total',
    edits: [{ find: 'if (isShared)', replace: 'if (false)' }],
    test: {
      file: READER,
      title: "take nothing from a total that has another file's tokens, and say so after a compaction",
    },
    message: "another file's tokens are counted",
  },
  {
    name: 'look-alikes',
    edits: [{ find: ' && isConversation(linked)', replace: '' }],
    test: { file: READER, title: "are not confused with another agent's that are linked in the same way" },
    message: 'a look-alike is taken',
  },
  {
    name: 'hook-feedback',
    edits: [{ find: '!isTyped && HOOK_FEEDBACK.test(whole)', replace: 'false' }],
    test: { file: READER, title: "tell a hook's feedback from a prompt that quotes one" },
    message: 'a hook is taken for a person',
  },
  {
    name: 'asides',
    edits: [{ find: 'data.midTurn', replace: 'false' }],
    test: { file: PROMPTS, title: 'stays the task after an aside or a hook, and is then in doubt' },
    message: 'an aside replaces the task',
  },
  {
    name: 'answers-by-tool',
    edits: [{ find: ' && tool === QUESTION_TOOL', replace: '' }],
    test: { file: PROMPTS, title: 'is not taken from a file or an output that reads like an answer' },
    message: "a tool's output is taken for a person's",
  },
  {
    name: 'prompt-context-limit',
    edits: [{ find: ' && maySee(said.event)', replace: '' }],
    test: { file: PROMPTS, title: 'comes with no text from an event that the caller may not see' },
    message: 'hidden text is shown',
  },
];
