/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether the error says that a path does not exist, as opposed to not being checkable. */
export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** Why a path can name nothing at all, if the error says that. */
export function faultOfPath(error: unknown): string | undefined {
  const code = errorCode(error);
  if (code === 'ENAMETOOLONG') return 'is too long';
  return code === 'ELOOP' ? 'leads through too many links' : undefined;
}

/** Runs a file operation. A missing path gives `undefined`; every other failure is thrown. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
