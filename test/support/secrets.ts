// Made-up secrets. They are assembled at run time, so that the repository holds nothing shaped like a token.
import { createHash } from 'node:crypto';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const HEX = `${DIGITS}abcdef`;

/** The same text for the same seed. */
export function randomText(seed, length, alphabet = LOWER + UPPER + DIGITS) {
  const bytes = createHash('shake256', { outputLength: length }).update(String(seed)).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

/** The lines of a PEM file, and those of its body alone. */
export function fakePrivateKey(seed = 'key', type = 'RSA ') {
  const body = `MII${randomText(seed, 407, `${LOWER}${UPPER}${DIGITS}+/`)}==`.match(/.{1,64}/g);
  const boundary = (word) => `-----${word} ${type}PRIVATE KEY-----`;
  return { body, lines: [boundary('BEGIN'), ...body, boundary('END')] };
}

/** By name: a `secret`, a `text` that carries it, and the `rule` that finds it there. Each seed gives other secrets. */
export function fakeSecrets(seed = '') {
  let count = 0;
  const random = (length, alphabet) => randomText(`${seed}:${count++}`, length, alphabet);
  const fake = (rule, secret, carry = (it) => `use ${it} for now`) => ({ rule, secret, text: carry(secret) });
  const password = () => `${random(6, LOWER)}7${random(7)}`;
  const json = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const key = fakePrivateKey(`${seed}:key`);
  return {
    awsId: fake('aws-access-key-id', `AKIA${random(16, `${UPPER}234567`)}`),
    awsSecret: fake('aws-secret-key', `${random(20)}/${random(19)}`, (it) => `aws_secret_access_key = ${it}`),
    github: fake('github-token', `ghp_${random(36)}`),
    githubFineGrained: fake('github-token', `github_pat_${random(22)}_${random(59)}`),
    gitlab: fake('gitlab-token', `glpat-${random(20)}`),
    slack: fake('slack-token', `xoxb-${random(12, DIGITS)}-${random(13, DIGITS)}-${random(24)}`),
    slackWebhook: fake(
      'slack-webhook',
      `hooks.slack.com/services/T${random(8, UPPER)}/B${random(8, UPPER)}/${random(24)}`,
      (it) => `post to https://${it} now`,
    ),
    stripe: fake('stripe-key', `sk_live_${random(24)}`),
    google: fake('google-api-key', `AIza${random(35)}`),
    googleOauth: fake('google-oauth-token', `GOCSPX-${random(28)}`),
    openai: fake('openai-key', `sk-proj-${random(60)}_${random(60)}`),
    openaiLegacy: fake('openai-key', `sk-${random(48)}`),
    openrouter: fake('openrouter-key', `sk-or-v1-${random(64, HEX)}`),
    anthropic: fake('anthropic-key', `sk-ant-api03-${random(93)}AA`),
    npm: fake('npm-token', `npm_${random(36)}`),
    pypi: fake('pypi-token', `pypi-AgE${random(80)}`),
    supabase: fake('supabase-token', `sbp_${random(40, HEX)}`),
    supabaseSecret: fake('supabase-token', `sb_secret_${random(22)}_${random(8)}`),
    jwt: fake('jwt', `${json({ alg: 'HS256' })}.${json({ sub: random(12) })}.${random(43)}`),
    // The secret here is one line of the body, so that it can be searched for in any spelling of the key.
    privateKey: fake('private-key', key.body[1], () => key.lines.join('\n')),
    urlPassword: fake('url-password', password(), (it) => `postgres://shop:${it}@db.internal:5432/shop`),
    curlUser: fake('url-password', password(), (it) => `curl -s -u shop:${it} https://shop.test`),
    bearer: fake('authorization', random(32), (it) => `curl -H "Authorization: Bearer ${it}" https://shop.test`),
    basic: fake('authorization', btoa(`shop:${password()}`), (it) => `{"Authorization": "Basic ${it}"}`),
    tokenHeader: fake('authorization', random(40, HEX), (it) => `authorization: token ${it}`),
    cookie: fake('cookie', random(32), (it) => `Cookie: lang=en; sid=${it}; theme=dark`),
    quoted: fake('named-secret', password(), (it) => `password = "${it}"`),
    jsonProperty: fake('named-secret', random(24), (it) => `{"apiKey": "${it}"}`),
    environment: fake('named-secret', password(), (it) => `DB_PASSWORD=${it}`),
    databricks: fake('databricks-token', `dapi${random(32, HEX)}`),
    docker: fake('docker-token', `dckr_pat_${random(27)}`),
    figma: fake('figma-token', `figd_${random(40)}`),
    grafana: fake('grafana-token', `glsa_${random(32)}_${random(8, HEX)}`),
    groq: fake('groq-key', `gsk_${random(52)}`),
    huggingface: fake('huggingface-token', `hf_${random(34, LOWER + UPPER)}`),
    linear: fake('linear-key', `lin_api_${random(40)}`),
    notion: fake('notion-token', `ntn_${random(11, DIGITS)}${random(35)}`),
    onepassword: fake('onepassword-token', `ops_${btoa(JSON.stringify({ key: random(120) }))}`),
    sendgrid: fake('sendgrid-key', `SG.${random(22)}.${random(43)}`),
    shopify: fake('shopify-token', `shpat_${random(32, HEX)}`),
    vault: fake('vault-token', `hvs.${random(95)}`),
    vercel: fake('vercel-token', `vcp_${random(40)}`),
  };
}

export const SECRETS = fakeSecrets();
