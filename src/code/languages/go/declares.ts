// Tells from its text whether a file could declare a name at its top level, or a method of that name. On a cold tree
// this spares parsing a whole package to find one type in it. It errs towards yes.

const SPACE = String.raw`\s*(?:/\*.{0,200}?\*/\s*)?`;

export function declarationPattern(names: string[]): RegExp {
  const name = `(?:${names.map((each) => each.replace(/[^\p{L}\p{N}_]/gu, '.')).join('|')})`;
  const ends = String.raw`(?![\p{L}\p{N}_])`;
  const called = String.raw`(?:\bfunc|\))${SPACE}${name}${SPACE}[(\[]`;
  // In a group, a declaration is any line that starts with its names.
  const specified = String.raw`(?:\b(?:type|var|const)[ \t(]|^|;|\*/)[ \t(]*(?:[\p{L}\p{N}_]+[ \t]*,[ \t]*)*${name}${ends}(?![.(:])`;
  return new RegExp(`${called}|${specified}`, 'mu');
}
