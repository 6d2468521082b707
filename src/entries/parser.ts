// A parser process: it analyses one file at a time for its parent, and ends with it.
import { analyse } from '../code/parse/analyse.ts';
import type { ParseRequest, ParserMessage } from '../code/parse/messages.ts';
import { build } from '../platform/build.ts';
import { errorMessage } from '../platform/errors.ts';

function send(message: ParserMessage): void {
  process.send?.(message, undefined, undefined, (error) => error && process.exit(1));
}

process.on('message', (request: ParseRequest) => {
  analyse(request).then(
    (analysis) => send({ analysis }),
    (error) => send({ unavailable: errorMessage(error) }),
  );
});
process.on('disconnect', () => process.exit(0));
send({ ready: build.id });
