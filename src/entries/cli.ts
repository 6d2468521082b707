#!/usr/bin/env node
import { runCli } from '../cli/program.ts';

// Not awaited, because this program is built as CommonJS.
void runCli(process.argv.slice(2), {
  mcp: async (options) => (await import('../mcp/server.ts')).serveMcp(options),
  ui: async (port, options) => (await import('../web/server.ts')).serveUi(port, options),
});
