// Tokens that their shape gives away.
//
// An open length is written `x{20}x*`, because V8 keeps a backtracking entry for each character of `x{20,}`.
// Each pattern fails within a bounded distance or consumes what it read, so repeated prefixes cost linear time.
import { isSampleToken } from './placeholders.ts';
import { looksRandom } from './randomness.ts';
import { collect, collectAt, matchAt, type Rule } from './rule.ts';

/** Short prefixes also occur inside words and base64. A percent escape, as in `key%3D`, is no part of a word. */
export const TOKEN_START = '(?<!(?<!%[0-9A-Fa-f])[A-Za-z0-9])';
export const AWS_ID_PREFIX = 'AKIA|ASIA|ABIA|ACCA';

interface Shape {
  prefix: RegExp;
  body: RegExp;
  /** The prefix is distinct enough to count in the middle of a word. */
  anywhere?: true;
  /** Identifiers start so too, so the body must look random. */
  isShortPrefix?: true;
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
  'age-key': [{ prefix: /AGE-SECRET-KEY-1/, body: /[A-Z0-9]{50}[A-Z0-9]*/ }],
  'mailgun-key': [{ prefix: /key-/, body: /(?<![_-]key-)[0-9a-f]{32}(?![\w-])/ }],
  'atlassian-token': [{ prefix: /ATATT3|ATCTT3|ATBB/, body: /[\w=-]{28}[\w=-]*/ }],
  'aws-bedrock-key': [{ prefix: /ABSK|bedrock-api-key-/, body: /[A-Za-z0-9+/]{60}[A-Za-z0-9+/=]*/ }],
  'digitalocean-token': [{ prefix: /do[opr]_v1_/, body: /[0-9a-f]{64}/ }],
  'discord-webhook': [{ prefix: /discord(?:app)?\.com\/api\/webhooks\//, body: /\d{15,22}\/[\w-]{40}[\w-]*/ }],
  'doppler-token': [{ prefix: /dp\.(?:pt|st|sa|ct)\.(?:[a-z_-]{2,35}\.)?/, body: /[A-Za-z0-9]{40}[A-Za-z0-9]*/ }],
  'fly-token': [{ prefix: /fo1_|fm[12]_/, body: /[\w+/-]{40}[\w+/=-]*/ }],
  'google-refresh-token': [{ prefix: /1\/\/0/, body: /[\w-]{40}[\w-]*/ }],
  'sentry-token': [{ prefix: /sntry[su]_/, body: /[\w+/=]{40}[\w+/=]*/ }],
  'square-token': [{ prefix: /sq0(?:atp|csp)-/, body: /[\w-]{22}[\w-]*/ }],
  'tailscale-key': [{ prefix: /tskey-(?:[a-z]{3,8}-)?/, body: /[A-Za-z0-9-]{20}[A-Za-z0-9-]*/ }],
  'teams-webhook': [{ prefix: /webhook\.office\.com\/webhookb2\//, body: /[\w@/-]{60}[\w@/-]*/ }],
  // Each of these is a prefix and a long random body, and the finding's preview shows which.
  'vendor-token': [
    {
      prefix:
        /xai-|pplx-|r8_|nvapi-|csk-|tvly-(?:dev-|prod-)?|pcsk_|lsv2_(?:pt|sk)_|sk-lf-|tgp_v1_|jina_|PMAK-|pul-|pscale_(?:tkn|pw|oauth)_|rubygems_|CLOJARS_|NRAK-|nfp_|rnd_|napi_|xkeysib-|xsmtpsib-|dt0c01\.|CCIPAT_|bkua_|sq[apu]_|sgp_|HRKU-|phx_|pnu_|AKCp|cmVmdGtu|waka_|lip_|shippo_(?:live|test)_|duffel_(?:live|test)_|EZAK|tfp_|fio-u-|pat-(?:na1|eu1)-|glffct-|cfut_|cfat_|sk_/,
      body: /(?!live_|test_)[\w-]{29}[\w=-]*/,
      isShortPrefix: true,
    },
  ],
};

function shapeRule(name: string, { prefix, body, anywhere, isShortPrefix }: Shape): Rule {
  const pattern = new RegExp(`${anywhere ? '' : TOKEN_START}(${prefix.source})(${body.source})`, 'y');
  return {
    name,
    kind: 'vendor',
    keywords: prefix.source,
    find: (text, starts) =>
      collectAt(pattern, text, starts, ({ index, 0: token, 1: start, 2: rest = '' }) =>
        isSampleToken(rest) || (isShortPrefix && !looksRandom(rest, 12))
          ? undefined
          : matchAt(index, token, { prefix: start }),
      ),
  };
}

/** Tokens whose mark is not at their start. */
const MARKED_INSIDE: [name: string, keywords: string, pattern: RegExp][] = [
  ['airtable-token', String.raw`pat\w{14}\.`, /(?<!\w)pat\w{14}\.[0-9a-f]{64}/g],
  ['azure-secret', '[78]Q~', /(?<![\w~.-])[\w~.-]{3}[78]Q~[\w~.-]{31,34}(?![\w~.-])/g],
  ['azure-secret', 'JQQJ99', /(?<![A-Za-z0-9])[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{18,30}/g],
  ['mailchimp-key', String.raw`-us\d`, /(?<![\w-])[0-9a-f]{32}-us\d{1,2}(?![\w-])/g],
  ['telegram-token', ':AA', /(?<![\d:])\d{8,10}:AA[\w-]{32,34}(?![\w-])/g],
  ['terraform-token', String.raw`\.atlasv1\.`, /(?<![A-Za-z0-9])[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40}[\w=-]*/g],
];

function markedRule([name, keywords, pattern]: (typeof MARKED_INSIDE)[number]): Rule {
  return {
    name,
    kind: 'vendor',
    keywords,
    find: (text) =>
      collect(pattern, text, ({ index, 0: token }) =>
        looksRandom(token) && !isSampleToken(token.slice(-24)) ? matchAt(index, token) : undefined,
      ),
  };
}

export const VENDOR_RULES: Rule[] = [
  ...Object.entries(SHAPES).flatMap(([name, shapes]) => shapes.map((shape) => shapeRule(name, shape))),
  ...MARKED_INSIDE.map(markedRule),
];
