// JSON Web Tokens: signed, encrypted, or cut off after their claims.
import { collect, matchAt, type Rule } from './rule.ts';
import { TOKEN_START } from './vendors.ts';

// The later parts are optional, so that a long run is consumed once and not read again from each `eyJ` in it.
const CANDIDATE = new RegExp(String.raw`${TOKEN_START}eyJ[\w-]{8}[\w-]*(?:\.[\w-]*){0,4}`, 'g');

/** The claims of the sample token in most documentation begin so. */
const SAMPLE_CLAIMS = Buffer.from('{"sub":"1234567890","name":"John Doe",').toString('base64url').slice(0, 48);

function tokenIn(candidate: string): string | undefined {
  const parts = candidate.split('.');
  const [, claims = '', , , tag = ''] = parts;
  if (claims.startsWith(SAMPLE_CLAIMS)) return undefined;
  if (/^e[wy][\w-]{10}/.test(claims)) return parts.slice(0, parts[2] ? 3 : 2).join('.');
  if (tag.length >= 16) return candidate;
  return (parts[2]?.length ?? 0) >= 40 ? parts.slice(0, 3).join('.') : undefined;
}

export const JWT_RULE: Rule = {
  name: 'jwt',
  kind: 'vendor',
  keywords: 'eyJ',
  find: (text) =>
    collect(CANDIDATE, text, ({ index, 0: candidate }) => {
      const token = tokenIn(candidate);
      return token === undefined ? undefined : matchAt(index, token, { prefix: 'eyJ' });
    }),
};
