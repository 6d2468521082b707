// What the user said in a dialog that a tool opened. The tool's result often has only the question's number.
import { type Part, system } from './parts.ts';

export interface Answer {
  question: string | undefined;
  answer: string | undefined;
}

/** The `name` that tells answers from other `feedback`. */
export const ANSWERS = 'answers';

/** Nothing if no question was answered. */
export function answersPart(answers: Answer[], callId?: string): Part | undefined {
  const lines = answers.flatMap(({ question, answer }) => (answer ? `${question ?? ''} → ${answer}`.trim() : []));
  return lines.length > 0
    ? system('feedback', lines.join('\n'), { author: 'human', name: ANSWERS, callId })
    : undefined;
}
