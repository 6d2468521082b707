// The spool of hackmode's capture proxy: one HTTP exchange to a line.
import { isUtf8 } from 'node:buffer';
import type { Json, JsonObject } from '../../protocol/event.ts';
import { BadRecord, type Draft, type Format, type Reader, type ReaderContext, type Recognition } from './format.ts';
import { decodeBody } from './shared/http-body.ts';
import { countOf, digest, idOf, isTime, listOf, objectOf, stringOf } from './shared/json.ts';
import { fingerprint, stripMedia } from './shared/media.ts';
import { firstOf } from './shared/memory.ts';

const SCHEMA = 'hackmode-ipx-http';
const VERSION = 1;
const RECORDS_TO_RECOGNISE = 100;
const SPOOL_FIELDS = ['operation_id', 'capture_session_id', 'spool_id'] as const;
const SECRET_HEADERS = new Map([
  ['authorization', 'authorization-header'],
  ['proxy-authorization', 'authorization-header'],
  ['cookie', 'cookie'],
  ['set-cookie', 'cookie'],
]);
/** Shorter cookie values, such as `en` or `true`, are also ordinary words. */
const MIN_ECHO_LENGTH = 8;

/** The values of `SPOOL_FIELDS`, once a valid frame has given them. */
type State = string[] | null;
type Header = [name: string, value: string];

function isBase64(value: unknown): boolean {
  return typeof value === 'string' && !/[^A-Za-z0-9+/]/.test(value.replace(/={1,2}$/, ''));
}

function isWithin(value: unknown, low: number, high: number): boolean {
  const count = countOf(value);
  return count !== undefined && count >= low && count <= high;
}

function encodingFault(side: string, { headers_raw_b64: headers, body_raw_b64: body }: JsonObject): string | undefined {
  const isHeader = (pair: Json): boolean => Array.isArray(pair) && pair.length === 2 && pair.every(isBase64);
  if (headers != null && !(Array.isArray(headers) && headers.every(isHeader)))
    return `${side}.headers_raw_b64 is not a list of base64 pairs`;
  return body == null || isBase64(body) ? undefined : `${side}.body_raw_b64 is not base64`;
}

/** The first rule that a frame breaks. */
function faultOf(frame: JsonObject): string | undefined {
  const { version, timestamp_start: start, timestamp_end: end } = frame;
  const [request, response] = [objectOf(frame.request), objectOf(frame.response)];
  if (frame.schema !== SCHEMA) return `schema is not ${SCHEMA}`;
  if (version !== VERSION) return `version is ${countOf(version) ?? 'not a number'}, and only ${VERSION} can be read`;
  const unnamed = [...SPOOL_FIELDS, 'exchange_id'].find((field) => !idOf(frame[field]));
  if (unnamed) return `${unnamed} is missing, empty or too long`;
  if (typeof start !== 'number' || typeof end !== 'number' || !isTime(start * 1000) || !isTime(end * 1000))
    return 'timestamp_start or timestamp_end is not in Unix seconds';
  if (end < start) return 'timestamp_end is before timestamp_start';
  const missing = ['method', 'host'].find((field) => !stringOf(request[field]));
  if (missing || typeof request.path !== 'string') return `request.${missing ?? 'path'} is missing`;
  if (request.scheme !== 'http' && request.scheme !== 'https') return 'request.scheme is not http or https';
  if (!isWithin(request.port, 1, 65_535)) return 'request.port is not from 1 to 65535';
  if (!isWithin(response.status_code, 100, 599)) return 'response.status_code is not from 100 to 599';
  return encodingFault('request', request) ?? encodingFault('response', response);
}

const spoolOf = (frame: JsonObject): string[] => SPOOL_FIELDS.map((field) => String(frame[field]));
const bytesOf = (base64: unknown): Buffer => Buffer.from(stringOf(base64) ?? '', 'base64');

function headerText(base64: unknown): string {
  const bytes = bytesOf(base64);
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}

interface Message {
  headers: Header[];
  body: string;
  data: JsonObject;
  /** Why the body's text is not there. */
  lost?: string;
}

function readMessage(side: string, fields: JsonObject): Message {
  const headers = listOf(fields.headers_raw_b64).map((pair) => listOf(pair).map(headerText) as Header);
  const header = (wanted: string): string =>
    headers.flatMap(([name, value]) => (name.toLowerCase() === wanted ? value : [])).join(',');
  const data: JsonObject = { httpVersion: stringOf(fields.http_version), headers };
  const raw = bytesOf(fields.body_raw_b64);
  if (raw.length === 0) return { headers, body: '', data };

  const type = header('content-type');
  const body = decodeBody(raw, header('content-encoding'), type);
  // The hash of a text body would let a redacted password be guessed.
  if ('text' in body) return { headers, body: body.text, data: { ...data, body: { bytes: raw.length } } };
  data.body = fingerprint(raw, type.split(';', 1)[0]);
  return { headers, body: '', data, lost: `the ${side} body ${body.why}, and is kept only as its size and hash` };
}

function render(firstLine: string, { headers, body }: Message): string {
  const head = [firstLine, ...headers.map(([name, value]) => `${name}: ${value}`)].join('\n');
  return body ? `${head}\n\n${body}` : head;
}

/** Each secret header's value, and the token or cookie within it where the URL or a body repeats that. */
function secretsOf(headers: Header[], elsewhere: string[]): Draft['secrets'] {
  return headers.flatMap(([name, whole]) => {
    const key = name.trim().toLowerCase();
    const [rule, value] = [SECRET_HEADERS.get(key), whole.trim()];
    if (!rule || !value) return [];
    const inner =
      rule === 'cookie'
        ? value.split(';', key === 'cookie' ? 100 : 1).map((pair) => pair.slice(pair.indexOf('=') + 1).trim())
        : [value.slice(value.indexOf(' ') + 1)];
    const echoed = inner.filter(
      (each) => each !== value && each.length >= MIN_ECHO_LENGTH && elsewhere.some((text) => text.includes(each)),
    );
    return [value, ...echoed].map((each) => ({ rule, value: each }));
  });
}

function exchangeOf(frame: JsonObject): Draft {
  const [asked, answered] = [objectOf(frame.request), objectOf(frame.response)];
  const [request, response] = [readMessage('request', asked), readMessage('response', answered)];
  const { method, scheme, host, port, path } = asked;
  const authority = String(host).includes(':') && !String(host).startsWith('[') ? `[${host}]` : host;
  const url = `${scheme}://${authority}${port === (scheme === 'https' ? 443 : 80) ? '' : `:${port}`}${path}`;
  const [status, reason] = [answered.status_code, stringOf(answered.reason)];
  const time = Math.round(Number(frame.timestamp_start) * 1000);
  const data = stripMedia({
    operationId: frame.operation_id,
    exchangeId: frame.exchange_id,
    correlationId: frame.correlation_id,
    connection: frame.connection,
    provider: frame.provider,
    durationMs: Math.round(Number(frame.timestamp_end) * 1000) - time,
    request: { method, url, ...request.data },
    response: { status, reason, ...response.data },
  });
  const why = [request.lost, response.lost, data.lost].filter(Boolean).join('; ');
  return {
    session: String(frame.capture_session_id),
    kind: 'exchange',
    id: JSON.stringify([frame.operation_id, frame.capture_session_id, frame.exchange_id]),
    version: digest(frame),
    time,
    text: `${render(`${method} ${url}`, request)}\n\n${render(`${status} ${reason ?? ''}`.trimEnd(), response)}`,
    data: objectOf(data.value),
    capture: why ? { state: 'partial', why } : undefined,
    setting: {},
    secrets: secretsOf([...request.headers, ...response.headers], [url, request.body, response.body]),
  };
}

function recognise(records: Iterable<unknown>): Recognition {
  let invalid: Recognition | undefined;
  for (const record of firstOf(records, RECORDS_TO_RECOGNISE)) {
    const frame = objectOf(record);
    if (frame.schema !== SCHEMA) continue;
    const sourceId = idOf(frame.spool_id);
    if (!faultOf(frame)) return { is: 'this', state: spoolOf(frame), sourceId };
    invalid ??= { is: 'this', state: null, sourceId };
  }
  return invalid ?? { is: 'other' };
}

function open(context: ReaderContext): Reader {
  let spool = context.state as State;
  return {
    read(record: unknown): Draft[] {
      const frame = objectOf(record);
      const fault = faultOf(frame);
      if (fault) throw new BadRecord(`The frame's ${fault}.`);
      const foreign = SPOOL_FIELDS.find((field, index) => spool && spool[index] !== frame[field]);
      if (foreign) throw new BadRecord(`The frame belongs to another spool: its ${foreign} differs.`);
      const exchange = exchangeOf(frame);
      spool ??= spoolOf(frame);
      return [exchange];
    },
    state: () => spool,
  };
}

export const ipx: Format = {
  name: 'ipx',
  kind: 'spool',
  // Headers and bodies are base64, and in a broken frame nothing says which string is which.
  conceal: (line) =>
    line.replace(/"(?:[A-Za-z0-9+]|\\?\/){8,}={0,2}(?="(?!\s*:)|[^\w"+/\\.:-]|$)/g, '"[base64 left out]'),
  recognise,
  open,
};
