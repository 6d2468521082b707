import type { Failure, Receipt } from '../protocol/receipt.ts';

/** What a library call rejects with: the error of the command, and its receipt. */
export class CandorError extends Error {
  override readonly name = 'CandorError';
  readonly code: string;
  override readonly cause: string;
  readonly remedy: string;
  readonly receipt: Receipt;

  constructor({ code, cause, remedy }: Failure, receipt: Receipt) {
    super(`${cause} ${remedy}`);
    this.code = code;
    this.cause = cause;
    this.remedy = remedy;
    this.receipt = receipt;
  }
}
