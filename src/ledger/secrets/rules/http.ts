// Credentials in the places that URLs and HTTP give them.
import { isGenerated } from './generated.ts';
import { isPlaceholder, isWordy } from './placeholders.ts';
import { looksRandom } from './randomness.ts';
import { collect, type Match, matchAt, matchEnding, type Rule } from './rule.ts';

// The password runs to the last `@` of the authority, since people leave `@` and `/` unescaped.
const URL_PASSWORD =
  /:\/\/([^\s:/?#"'`<>\\]{0,256}):([^\s/"`<>]{1,1024}|[\w+=-]{1,64}\/[\w+=/-]{0,64}[\w+=-])@([\w.-]{1,253}|\[|\$|\{)/g;
const URL_TOKEN = /https?:\/\/([\w-]{12,256})(?::|:x-oauth-basic)?@([\w.-]{1,253})/g;
const CURL_USER = /\s(?:-u ?|--(?:proxy-)?user[ =])["']?([^\s:"']{1,128}):([^\s"'`\\]{1,256})/g;

const CREDENTIALS = String.raw`(?:(Bearer|Basic|Token|Bot|Api-?Key|Key|Negotiate|NTLM|OAuth|SSWS)[ \t]{1,8})?([\w.~+/:|-]{6}[\w.~+/:|-]*={0,2})`;
const HEADER = new RegExp(
  String.raw`authorization["'\`\]]{0,2}[ \t]{0,8}(?:=>|[:=,])(?:\s{0,40}[[(]?["'\`]|[ \t]{0,40}\[?)${CREDENTIALS}`,
  'gi',
);
const HEADER_VALUE = new RegExp(`^${CREDENTIALS}`, 'i');
const WITHOUT_HEADER = /\b(Bearer|Basic) ([\w.~+/-]{12}[\w.~+/-]*={0,2})/g;

function percentDecoded(text: string): string {
  return text.replace(/%([2-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** A password that repeats the user's name, as in `postgres:postgres`, is a public default. */
const USER_NAME = /^[A-Za-z_][\w.@-]*$/;

const isPassword = (user: string, password: string): boolean => password !== user && !isPlaceholder(password);

export const URL_PASSWORD_RULE: Rule = {
  name: 'url-password',
  kind: 'protocol',
  keywords: String.raw`://[^\s/]{0,256}[:@]|curl | -u |--user`,
  find: (text) => [
    ...collect(URL_PASSWORD, text, ({ index, 0: context, 1: user = '', 2: password = '', 3: host }) => {
      // A port followed by a path, a query or a list, and then an address.
      if (/^(?:\d{1,5}|port)[/?#,']/i.test(password) || password === 'x-oauth-basic' || !isPassword(user, password))
        return undefined;
      const start = index + `://${user}:`.length;
      return matchAt(start, password, { context, owner: host, parts: [percentDecoded(password)] });
    }),
    ...collect(URL_TOKEN, text, ({ index, 0: context, 1: token = '', 2: host }) =>
      isPlaceholder(token) || isWordy(token) || (token.length < 20 && !looksRandom(token))
        ? undefined
        : matchAt(index + context.indexOf('//') + 2, token, { context, owner: host }),
    ),
    ...collect(CURL_USER, text, (match) => {
      const { index, 1: user = '', 2: password = '' } = match;
      // Other commands may take `-u user:group`, and `date` takes `-u +%H:%M`.
      const isCurl = /\bcurl (?:[^\n|;]|\\\n)*$/.test(`${text.slice(Math.max(0, index - 400), index)} `);
      return (isCurl ? isPassword(user, password) : USER_NAME.test(user) && isGenerated(password))
        ? matchEnding(match, password)
        : undefined;
    }),
  ],
};

/** `user:password@host` with no scheme, as Go's MySQL driver and `scp` have it, and Oracle's `user/password@host`. */
const CONNECTION =
  /@(?<=(?:^|[\s→"'`=(]|jdbc:oracle:\w{3,4}:)(?!jdbc:)([\w.-]{1,64})([:/])([^\s"'`:/\\][^\s"'`\\]{3,128})@)((?:tcp6?|unix|cloudsql)\(|\/\/?\w|\(|[A-Za-z\d][\w.-]{0,253})/g;

export const CONNECTION_RULE: Rule = {
  name: 'url-password',
  kind: 'protocol',
  find: (text) =>
    collect(CONNECTION, text, ({ index, 1: user = '', 2: separator, 3: password = '', 4: host = '' }) => {
      const isDriver = /\w\($/.test(host) && separator === ':';
      if (separator === '/' && /[./]/.test(user + password)) return undefined;
      // An image's tag comes before its digest, and a package's name before its version.
      if (
        isDriver
          ? !isPassword(user, password)
          : !isGenerated(password) || /^(?:sha\d+|v?\d+\.\d+\.\d+(?:-.*)?)$/.test(host)
      )
        return undefined;
      return matchAt(index - password.length, password, { context: `${user}${separator}${password}@${host}` });
    }),
};

const SIGNED_URL = /(?:[?&;]|&amp;)(sig|(?:X-\w{3,4}-)?Signature|code|hmac)=([\w%+/=.~!@#^*-]{11,2047}[\w%+/=.~-])/gi;
/** A `#` after this much starts the fragment. */
const BEFORE_FRAGMENT = /^[^#]{32,}(?=#)/;

/** Whoever has a signed URL has what it points to. */
export const SIGNED_URL_RULE: Rule = {
  name: 'url-signature',
  kind: 'protocol',
  keywords: 'sig=|signature=|code=|hmac=',
  find: (text) =>
    collect(SIGNED_URL, text, (match) => {
      const { index, 0: context, 1: owner, 2: rest = '' } = match;
      const value = BEFORE_FRAGMENT.exec(rest)?.[0] ?? rest;
      const start = index + context.length - rest.length;
      return isGenerated(percentDecoded(value)) ? matchAt(start, value, { context, owner }) : undefined;
    }),
};

/** The user and password in Basic credentials. */
function basicPair(credentials: string): [string, string] | undefined {
  const [, user, password] = /^([ -9;-~]*):([ -~]*)$/.exec(Buffer.from(credentials, 'base64').toString('latin1')) ?? [];
  return user === undefined || password === undefined ? undefined : [user, password];
}

function credentialsIn(match: RegExpExecArray, isHeader: boolean): Match | undefined {
  const { input, index, 0: whole, 1: scheme = '', 2: found = '' } = match;
  // A call or an index makes it code.
  if (isPlaceholder(found) || /[([]/.test(input.charAt(index + whole.length))) return undefined;
  // An address, or the name of a parameter, as OAuth 1 has them.
  if (/^https?:\/\/|^[a-z]+(?:_[a-z]+)*=$/.test(found)) return undefined;
  const secret = found.endsWith('.') ? found.slice(0, -1) : found;
  const at = (details: Partial<Match>): Match =>
    matchAt(index + whole.length - found.length, secret, { context: whole, owner: scheme || undefined, ...details });

  const isBasic = scheme.toLowerCase() === 'basic';
  const pair = isBasic ? basicPair(secret) : undefined;
  if (pair) return at({ parts: isPassword(...pair) ? [pair[1]] : [] });
  if (isWordy(secret) || (isBasic && !isHeader)) return undefined;
  if (isHeader && scheme) return at({});
  const isToken = (secret.length >= 16 && /\d/.test(secret)) || looksRandom(secret);
  return isToken && secret !== 'AWS4-HMAC-SHA256' ? at({}) : undefined;
}

export const AUTHORIZATION_RULE: Rule = {
  name: 'authorization',
  kind: 'protocol',
  keywords: 'authorization|Bearer |Basic ',
  find: (text) => [
    ...collect(HEADER, text, (match) => credentialsIn(match, true)),
    ...collect(WITHOUT_HEADER, text, (match) => credentialsIn(match, false)),
  ],
  findInProperty(name, value) {
    const match = /authorization$/i.test(name) && HEADER_VALUE.exec(value);
    return match ? credentialsIn(match, true) : undefined;
  },
};

const COOKIE_HEADER = /\bcookie["']?: ?["']?([^\r\n"'\\]{1,8192})/gi;
/** Shorter values are preferences, such as a language. */
const COOKIE = /(?:^|; ?)([\w.-]{1,80})=([\w.~+/%:|=-]{16,8192})/g;

function cookiesIn(header: string, offset: number): Match[] {
  return collect(COOKIE, header, ({ index, 0: pair, 1: name = '', 2: value = '' }) =>
    /^(?:path|domain|expires)$/i.test(name) || isPlaceholder(value) || isWordy(value)
      ? undefined
      : matchAt(offset + index + pair.length - value.length, value, { context: `${name}=${value}`, owner: name }),
  );
}

export const COOKIE_RULE: Rule = {
  name: 'cookie',
  kind: 'protocol',
  keywords: 'cookie',
  find: (text) =>
    collect(COOKIE_HEADER, text, ({ index, 0: line, 1: header = '' }) =>
      cookiesIn(header, index + line.length - header.length),
    ).flat(),
};
