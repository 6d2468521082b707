// A store's URL. Only `name` is ever shown, and no message repeats what was typed, since it may hold a password.
import type { ClientConfig } from 'pg';
import { parse, toClientConfig } from 'pg-connection-string';
import { errorCode } from '../../platform/errors.ts';
import { Problem } from '../../protocol/problem.ts';

export interface Address {
  /** The URL without its password and options. */
  name: string;
  config: ClientConfig;
  /** For the receipt. */
  warnings: string[];
}

const LOCAL = /^(\/|localhost$|127\.\d+\.\d+\.\d+$|::1$)/;

function notAUrl(why: string): Problem {
  return new Problem('bad-usage', {
    cause: `The store's URL cannot be used: ${why}.`,
    remedy: 'Write postgres://user@host:5432/database, and percent-encode any of / ? # @ % in a password.',
  });
}

export function addressOf(url: string): Address {
  const [, rest] = /^postgres(?:ql)?:\/\/[^/?#]*(.*)$/is.exec(url.trim()) ?? [];
  if (rest === undefined) throw notAUrl('it does not start with postgres://');
  // Part of a password with such a character would be taken for the host or the database, and shown.
  if (/^[^?]*@|^\?[^=]*@|#/.test(rest)) throw notAUrl('it has a # or, after its host, an @');
  let config: ClientConfig;
  try {
    // So that `sslmode` means what it means to psql.
    config = toClientConfig(parse(url.trim(), { useLibpqCompat: true }));
  } catch (error) {
    const file = (error as NodeJS.ErrnoException).path;
    if (file) throw notAUrl(`${file} cannot be read (${errorCode(error)})`);
    throw notAUrl(/sslrootcert/.test(String(error)) ? 'sslmode=verify-ca needs sslrootcert' : 'it is malformed');
  }
  const { user, port, database } = config;
  const host = config.host || process.env.PGHOST || 'localhost';
  const place = `${host.includes(':') ? `[${host}]` : host.replaceAll('/', '%2F')}${port ? `:${port}` : ''}`;
  const hasTls = config.ssl ?? /^(prefer|require|verify-)/.test(process.env.PGSSLMODE ?? '');
  return {
    name: `postgres://${user ? `${user}@` : ''}${place}/${database ?? ''}`,
    config,
    warnings: hasTls || LOCAL.test(host) ? [] : ['the connection has no TLS; add ?sslmode=verify-full to the URL'],
  };
}
