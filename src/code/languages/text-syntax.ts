// Tells comments and strings from the rest of any text file, with no parser. A mistake must not hide code, so
// whatever is in doubt is not a comment.
import type { MentionKind } from '../../protocol/results.ts';

export interface TextSyntax {
  /** What the text is wherever `tokens` does not match. */
  kind: MentionKind;
  /** Each match is of the kind that its group is named after. */
  tokens: RegExp;
}

type Tokens = Partial<Record<MentionKind, string[]>>;

const { raw } = String;

function syntax(kind: MentionKind, tokens: Tokens): TextSyntax {
  const groups = Object.entries(tokens).map(([name, patterns]) => `(?<${name}>${patterns.join('|')})`);
  return { kind, tokens: new RegExp(groups.join('|'), 'gm') };
}

// A token that is never closed runs to the end of its line or of the text, so that no stretch is searched twice.
const until = (closer: string): string => raw`[^]*?(?:${closer}|(?![^]))`;
const quoted = (quote: string, stop = raw`\n`): string =>
  raw`${quote}[^${quote}\\${stop}]*(?:\\[^][^${quote}\\${stop}]*){0,9999}${quote}?`;

const SLASHES = [raw`//(?<![:\\]//).*`, raw`/\*(?<![\w\\*/.[]/\*)${until(raw`\*/`)}`];
const HASH = raw`#(?<!\S#)(?![{[$@]).*`;
const QUOTES = [quoted('"'), quoted("'")];
const CHARACTER = raw`'(?:\\.[^'\n]{0,8}|[^'\\\n])'`;
const TEXT_BLOCK = `"""${until('"""')}`;
const TRIPLE_QUOTES = [TEXT_BLOCK, `'''${until("'''")}`];
const HEREDOC = raw`<<<?[~-]?['"]?(?<tag>[A-Z_]{2,})\b${until(raw`^[ \t]*\k<tag>\b`)}`;
const REGEX = raw`/(?<=(?:[=(,:;!&|?>[]|return|^)[ \t]{0,40}/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,400}/`;
const SCRIPT_STRINGS = [quoted('"'), raw`(?<!\w)${quoted("'")}`, quoted('`', ''), REGEX];
/** A template engine still runs what is inside an HTML comment. */
const HTML_COMMENT = '<!--[^<{@$]*?-->';
const PLACEHOLDERS = [raw`\{[{%].{0,400}?[%}]\}`, '<%.{0,400}?%>'];

const withSlashes = (...strings: string[]): TextSyntax =>
  syntax('code', { comment: SLASHES, string: [...strings, quoted('"'), CHARACTER] });

const SCRIPT = syntax('code', { comment: SLASHES, string: SCRIPT_STRINGS });
const COMPONENT = syntax('template', { comment: [HTML_COMMENT, ...SLASHES], string: SCRIPT_STRINGS });
const C = withSlashes(raw`R"(?<tag>\w{0,16})\(${until(raw`\)\k<tag>"`)}`);
const JVM = withSlashes(TEXT_BLOCK);
/** A string that starts a module, or the body of a class or a function. */
const DOCSTRING = raw`(?=r?"""|r?''')(?<=(?:(?<![^])(?:#.*\n|\r?\n){0,40}|^[ \t]*(?:def |async |class |\)).*:\r?\n[ \t]*))r?(?:${TRIPLE_QUOTES.join('|')})`;

const BY_DIALECT: Record<string, TextSyntax> = {
  js: SCRIPT,
  ts: SCRIPT,
  dts: SCRIPT,
  tsx: SCRIPT,
  vue: COMPONENT,
  svelte: COMPONENT,
  c: C,
  cpp: C,
  java: JVM,
  kotlin: JVM,
  csharp: withSlashes(TEXT_BLOCK, '@"[^"]*"?'),
  go: withSlashes('`[^`]*`?'),
  rust: withSlashes(raw`\bb?r(?<hashes>#*)"${until(raw`"\k<hashes>`)}`, quoted('"', '')),
  py: syntax('code', { comment: ['#.*', DOCSTRING], string: [...TRIPLE_QUOTES, ...QUOTES] }),
  ruby: syntax('code', { comment: [HASH, `^=begin${until('^=end')}`], string: [HEREDOC, ...QUOTES] }),
  php: syntax('code', { comment: [...SLASHES, HASH], string: [HEREDOC, ...QUOTES] }),
  bash: syntax('code', { comment: [HASH], string: [HEREDOC, ...QUOTES] }),
};

const named = (extensions: string, names = '(?!)'): RegExp =>
  new RegExp(raw`\.(${extensions.replaceAll(' ', '|')})$|(^|/)(${names})$`, 'i');

/** The first that matches a path holds. */
const BY_PATH: [RegExp, TextSyntax][] = [
  [
    named(
      'json[c5l]? ya?ml toml ini cfg conf config properties env xml plist lock csv tsv tf tfvars [a-z]+proj',
      raw`\.[^/.]+|dockerfile|procfile|cmakelists\.txt|(requirements|entry_points)[^/]*\.txt`,
    ),
    syntax('config', { comment: [raw`^[ \t]*#(?!\w).*`, HTML_COMMENT] }),
  ],
  [
    named('md markdown rst txt adoc rdoc pot?', 'readme|licen[cs]e|copying|notice|authors|changelog|changes|news'),
    syntax('comment', { template: PLACEHOLDERS }),
  ],
  [named('css scss sass less svg eps map'), syntax('config', { comment: SLASHES })],
  [named('mdx'), syntax('comment', { template: [raw`^(?:import|export) .*`, raw`\{[^{}]*\}`, '<[A-Z][^<>]*'] })],
  [
    named(
      'x?html? erb haml slim jbuilder builder ejs hbs handlebars mustache njk jinja2? j2 twig liquid pug jade ' +
        'tm?pl gotmpl gohtml templ cshtml razor xaml aspx jspx? ftlh? vm h?eex astro',
    ),
    syntax('template', { comment: [HTML_COMMENT, '<%#[^%]*%>', raw`\{#\s[^#]*#\}`] }),
  ],
];

const UNKNOWN = syntax('code', { comment: [raw`^[ \t]*(?://|# ).*`, raw`^[ \t]*/\*[* ]${until(raw`\*/`)}`] });

/** A dialect that has an extractor decides, and otherwise the file's name. */
export function syntaxOfFile(path: string, dialect = ''): TextSyntax {
  const parsed = BY_DIALECT[dialect];
  if (parsed && /\.(blade\.php|phtml)$/i.test(path)) return { ...parsed, kind: 'template' };
  return parsed ?? BY_PATH.find(([pattern]) => pattern.test(path))?.[1] ?? UNKNOWN;
}

/** Gives a function that says what kind of text is at an offset. It must be asked in the order of the text. */
export function kindsIn(text: string, { kind, tokens }: TextSyntax): (offset: number) => MentionKind {
  let [start, end, inside] = [0, 0, kind];
  return (offset) => {
    while (end <= offset) {
      tokens.lastIndex = end;
      const token = tokens.exec(text);
      start = token?.index ?? Number.POSITIVE_INFINITY;
      end = start + (token?.[0].length ?? 0);
      inside = token?.groups?.comment ? 'comment' : token?.groups?.template ? 'template' : 'string';
    }
    return start <= offset && offset < end ? inside : kind;
  };
}
