// What a secret scan gives the ledger.
import type { Json } from '../../protocol/event.ts';
import type { Likelihood } from '../../protocol/ledger-results.ts';

export interface Finding {
  rule: string;
  /** Enough to tell which credential is meant, and never enough to use or guess it. */
  preview: string;
  /** The secret itself, for a keyed fingerprint. It must not be stored. */
  secret: string;
  likelihood: Likelihood;
  /** Tells which line of the redacted value it stood in: see `context.ts`. */
  line: string;
}

/** Text that is secret whatever the rules say of it. */
export interface GivenSecret {
  rule: string;
  value: string;
  /** How it was first found, if it is known by its fingerprint. */
  earlier?: { preview: string; owner: string | undefined };
}

export type Scan<Value> =
  | { state: 'clean' }
  /** `value` has the shape of what was scanned, with each secret replaced by `[redacted:<rule>]`. */
  | { state: 'found'; value: Value; findings: [Finding, ...Finding[]] }
  | { state: 'failed'; error: unknown };

export interface Subject<Value> {
  /** Every string in it is scanned, keys included. It is not changed. */
  value: Value;
  /** Text that is secret by its place or was found before, to be redacted wherever it stands in the value. */
  secrets?: GivenSecret[];
}

export interface ScanSettings {
  /** The user's own rules, by name. If a pattern has a group named `secret`, only that is the secret. */
  rules: Record<string, string>;
  /** Patterns. A match of any rule in which one of these is found is no secret. */
  ignore: string[];
  /** For one subject, per started MiB of its text. */
  timeoutMs: number;
}

/** One outcome for each subject. It never rejects, and one subject's failure is not another's. */
export type Scanner = <Value extends Json>(subjects: Subject<Value>[]) => Promise<Scan<Value>[]>;
