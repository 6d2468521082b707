/** Prints one line of a check's report, with any explanation indented below it. */
export function printVerdict(verdict: string, subject: string, explanation?: string): void {
  console.log(`${verdict.padEnd(8)}${subject}`);
  if (explanation) console.log(explanation.replace(/^/gm, ' '.repeat(10)));
}
