// The vendors that secretlint's recommended preset adds to our own.
//
// Its rules are called directly. Its engine is asynchronous, which puts it out of reach of the time limit, and brings
// a profiler that leaks. Its rules for what `built-in.ts` covers are left out: they need exact lengths, and those for
// AWS and URLs report a range that is not the secret's. So is its comment filter, by which text could end the scan.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { isSampleToken } from './placeholders.ts';
import { type Match, matchAt, type Rule } from './rule.ts';

/** Our name for each rule, its name in the preset, and the prefixes of its tokens. */
const ADOPTED: [name: string, id: string, prefix: RegExp][] = [
  ['databricks-token', 'databricks', /dapi/],
  ['docker-token', 'docker', /dckr_pat_/],
  ['figma-token', 'figma', /figd_/],
  ['grafana-token', 'grafana', /glc_|glsa_/],
  ['groq-key', 'groq', /gsk_/],
  ['huggingface-token', 'huggingface', /hf_/],
  ['linear-key', 'linear', /lin_api_/],
  ['notion-token', 'notion', /ntn_/],
  ['onepassword-token', '1password', /ops_ey/],
  ['sendgrid-key', 'sendgrid', /SG\./],
  ['shopify-token', 'shopify', /shp(?:pa|ca|at|ss)_/],
  ['vault-token', 'hashicorp-vault', /hv[sbr]\./],
  ['vercel-token', 'vercel', /vc[piark]_/],
];

function rangesIn(content: string, id: string): (readonly [number, number])[] {
  const creator = rules.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${id}`);
  if (!creator) throw new Error(`secretlint's preset has no rule for ${id}`);
  const ranges: (readonly [number, number])[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    // Its messages repeat the secret, so none is made.
    createTranslator: () => (messageId) => ({ message: '', messageId: String(messageId), data: undefined }),
    report: ({ range }) => ranges.push(range),
    ignore: () => undefined,
  };
  // The adopted rules read only the content, and report before they return.
  creator.create(context, {}).file?.({ content } as SecretLintSourceCode);
  return ranges;
}

export const SECRETLINT_RULES: Rule[] = ADOPTED.map(([name, id, prefixes]) => ({
  name,
  kind: 'vendor',
  keywords: prefixes.source,
  find(text: string): Match[] {
    if (!prefixes.test(text)) return [];
    return rangesIn(text, id).flatMap(([start, end]) => {
      const token = text.slice(start, end);
      const prefix = prefixes.exec(token)?.[0] ?? '';
      return isSampleToken(token.slice(prefix.length)) ? [] : matchAt(start, token, { prefix });
    });
  },
}));
