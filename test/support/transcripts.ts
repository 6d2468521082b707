// Builders of synthetic records.
import { createHash } from 'node:crypto';

const png = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
export const PNG = {
  bytes: png,
  base64: png.toString('base64'),
  fingerprint: { bytes: png.length, sha256: createHash('sha256').update(png).digest('hex'), mediaType: 'image/png' },
};

const START = Date.UTC(2026, 0, 1);
export const at = (ms) => new Date(START + ms).toISOString();
export const uuid7 = (ms) =>
  `${(START + ms).toString(16).padStart(12, '0').replace(/^.{8}/, '$&-')}-7000-8000-000000000000`;

export const claudeChain = (...records) =>
  records.map((record, n) => ({
    uuid: `u${n}`,
    parentUuid: n ? `u${n - 1}` : null,
    sessionId: 's1',
    cwd: '/shop',
    timestamp: at(n),
    ...record,
  }));
export const claudeUser = (content) => ({ type: 'user', message: { role: 'user', content } });
export const claudeEdit = (name, input, toolUseResult, more) => [
  { type: 'assistant', message: { id: 'msg', content: [{ type: 'tool_use', id: 'toolu_1', name, input }] } },
  { ...claudeUser([{ type: 'tool_result', tool_use_id: 'toolu_1', content: 'ok', ...more }]), toolUseResult },
];

export const codexLine = (type, payload, ms = 0) => ({ timestamp: at(ms), type, payload });
export const codexHeader = (more) =>
  codexLine('session_meta', { id: uuid7(0), timestamp: at(0), cwd: '/shop', ...more });

export const geminiHeader = (more) => ({ sessionId: 'g1', projectHash: 'f00d', startTime: at(0), ...more });

export const base64 = (value) => Buffer.from(value).toString('base64');
export const ipxHeaders = (headers) => Object.entries(headers).map((pair) => pair.map(base64));
export const ipxFrame = ({ request, response, ...more } = {}) => ({
  schema: 'hackmode-ipx-http',
  version: 1,
  operation_id: 'op',
  capture_session_id: 'capture',
  spool_id: 'spool',
  exchange_id: 'x1',
  timestamp_start: 1700000000.25,
  timestamp_end: 1700000001,
  request: { method: 'GET', scheme: 'https', host: 'shop.example', port: 443, path: '/a?b=1', ...request },
  response: { status_code: 200, ...response },
  ...more,
});
