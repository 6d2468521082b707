// Rewrites valid Kotlin that the grammar rejects or misreads. Offsets are kept, and names and lines are read from
// the original text.

const STRING_OR_COMMENT =
  /"""[\s\S]*?"""+|"(?:\\.|\$\{[^{}\n]*\}|\$(?!\{)|[^"\\\n$])*"|'(?:\\.|[^'\\\n])+'|`[^`\n]*`|\/\/.*|\/\*(?:[^*/]|\*(?!\/)|\/(?!\*))*\*\//g;
const ANNOTATION = String.raw`@[\w.:]+(?:\([^()]*\))?`;
const CONSTRUCTOR_BELOW = new RegExp(
  String.raw`\bclass \w+(?:<[^\n{]*>)?\s+(?:(?:${ANNOTATION}|public|internal|protected|private|actual)\s+)*constructor\b`,
  'g',
);

const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');

const REWRITES: [RegExp, (found: string) => string][] = [
  // Comments go first, so that the other rules need not allow for them.
  [STRING_OR_COMMENT, (found) => (found.startsWith('/') ? blank(found) : found)],
  // A string cannot start with dollars.
  [/(?<=[\s=(,])\${2,}(?=")/g, blank],
  // A branch of `when` cannot have a guard. It passes for one more condition.
  [/ if(?<=^\s*!?is [\w.<>*?]+ if)(?= .*->)/gm, () => ',  '],
  [/\belse if(?<=^\s*else if)(?= [^(\n][^{\n]*->)/gm, blank],
  // The last member of a class must end its line.
  [/(?<=[^\s{]) \}/g, () => '\n}'],
  // A primary constructor must be on the line of its class.
  [CONSTRUCTOR_BELOW, (found) => found.replace(/\s/g, ' ')],
  // After an annotation, `annotation class A` would be an infix call, and `(x)` an operand of one.
  [/\b(?:annotation|data|enum)(?= (?:class|object)\b)/g, (found) => 'open'.padEnd(found.length)],
  [
    /(?<!\w)@(?!file:)[\w.:]+\((?:[^()]|\([^()]*\))+(?<![\s,])\)\s(?!\s*[gs]et\b)/g,
    (found) => `${found.slice(0, -2)},)`,
  ],
  // An array in an annotation cannot be empty.
  [/(?<== |\()\[\]/g, () => '""'],
  // It is a keyword only in a type, and only for JavaScript.
  [/\bdynamic\b/g, () => 'Dynamic'],
  // `a.b<C>(d)` would be two comparisons. `<*>` cannot be.
  [/<(?<=\w<)(?<!\b(?:class|interface) \w+<)[\w.]+>(?=\(| ?\{)/g, (found) => `${'<*'.padEnd(found.length - 1)}>`],
  // The body after `Base by delegate` would be a lambda. The delegate passes for one more base.
  [/ by (?<!\bva[lr] [^=\n)]* by )(?=[\w.]+(?:\([^()]*\))? *\{)/g, () => ',   '],
];

export function prepare(text: string): string {
  return REWRITES.reduce((current, [pattern, rewrite]) => current.replace(pattern, rewrite), text);
}
