// Tokens that their shape gives away.
//
// An open length is written `x{20}x*`, because V8 keeps a backtracking entry for each character of `x{20,}`.
// Each pattern fails within a bounded distance or consumes what it read, so repeated prefixes cost linear time.
import { isSampleToken } from './placeholders.ts';
import { collect, matchAt, type Rule } from './rule.ts';

/** Short prefixes also occur inside words and base64. A percent escape, as in `key%3D`, is no part of a word. */
export const TOKEN_START = '(?<!(?<!%[0-9A-Fa-f])[A-Za-z0-9])';
export const AWS_ID_PREFIX = 'AKIA|ASIA|ABIA|ACCA';

interface Shape {
  prefix: RegExp;
  body: RegExp;
  /** The prefix is distinct enough to count in the middle of a word. */
  anywhere?: true;
}

const SHAPES: Record<string, Shape[]> = {
  'aws-access-key-id': [{ prefix: new RegExp(AWS_ID_PREFIX), body: /[A-Z0-9]{16}(?![A-Za-z0-9])/ }],
  'github-token': [
    { prefix: /gh[pousr]_/, body: /[A-Za-z0-9]{30}[A-Za-z0-9]*/, anywhere: true },
    { prefix: /github_pat_/, body: /\w{40}\w*/, anywhere: true },
  ],
  'gitlab-token': [
    { prefix: /gl(?:pat|ptt|dt|rt|cbt|oas|soat|ft|imt|agent)-/, body: /[\w-]{20}[\w-]*(?:\.\w{2}\.\w{9}\b)?/ },
  ],
  'slack-token': [{ prefix: /xox[abcdeoprs]-|xapp-/, body: /\d[A-Za-z0-9-]{15}[A-Za-z0-9-]*/, anywhere: true }],
  'slack-webhook': [
    { prefix: /hooks\.slack\.com\/(?:services|workflows|triggers)\//, body: /[A-Z][A-Z0-9]{4,20}\/[\w/]{20}[\w/]*/ },
  ],
  'stripe-key': [{ prefix: /[sr]k_(?:live|test)_|whsec_/, body: /[A-Za-z0-9]{16}[A-Za-z0-9]*/ }],
  'google-api-key': [{ prefix: /AIza/, body: /[\w-]{35}(?![\w-])/ }],
  'google-oauth-token': [{ prefix: /GOCSPX-|ya29\.(?:c\.)?/, body: /[\w-]{24}[\w-]*/ }],
  'anthropic-key': [{ prefix: /sk-ant-(?:[a-z]{3,5}\d\d-)?/, body: /[\w-]{24}[\w-]*/ }],
  'openai-key': [
    { prefix: /sk-(?:proj|svcacct|admin|None)-/, body: /[\w-]{24}[\w-]*/ },
    { prefix: /sk-/, body: /[A-Za-z0-9]{32}[A-Za-z0-9]*/ },
  ],
  'openrouter-key': [{ prefix: /sk-or-v1-/, body: /[0-9a-f]{64}/ }],
  'npm-token': [{ prefix: /npm_/, body: /[A-Za-z0-9]{36}[A-Za-z0-9]*/, anywhere: true }],
  'pypi-token': [{ prefix: /pypi-/, body: /AgE[\w-]{50}[\w-]*/ }],
  'supabase-token': [
    { prefix: /sbp_(?:oauth_|v0_)?/, body: /[A-Za-z0-9]{40}[A-Za-z0-9]*/ },
    { prefix: /sb_secret_/, body: /[\w-]{20}[\w-]*/, anywhere: true },
  ],
};

function shapeRule(name: string, { prefix, body, anywhere }: Shape): Rule {
  const pattern = new RegExp(`${anywhere ? '' : TOKEN_START}(${prefix.source})(${body.source})`, 'g');
  return {
    name,
    kind: 'vendor',
    keywords: prefix.source,
    find: (text) =>
      collect(pattern, text, ({ index, 0: token, 1: start, 2: rest = '' }) =>
        isSampleToken(rest) ? undefined : matchAt(index, token, { prefix: start }),
      ),
  };
}

export const VENDOR_RULES: Rule[] = Object.entries(SHAPES).flatMap(([name, shapes]) =>
  shapes.map((shape) => shapeRule(name, shape)),
);
