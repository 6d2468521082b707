// Redacts an error message. It uses no settings and no dependency, since either may be what failed.
import { Detector } from './detector.ts';
import { stringsOf } from './json-strings.ts';
import { redact } from './redact.ts';
import { BUILT_IN_RULES } from './rules/built-in.ts';

const detector = new Detector(BUILT_IN_RULES);

/** Redact before clipping: a token that is cut short may no longer be recognised. It never throws. */
export function redactMessage(text: string): string {
  try {
    const scan = redact(detector, { value: text }, stringsOf(text));
    return scan.state === 'found' ? scan.value : text;
  } catch (error) {
    // The caller is already reporting a failure, and has nowhere to report this one.
    return `[a message was withheld: redacting it failed with ${error instanceof Error ? error.name : 'an error'}]`;
  }
}
