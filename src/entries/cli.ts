#!/usr/bin/env node
import { runCli } from '../cli/program.ts';

await runCli(process.argv.slice(2), async (options) => (await import('../mcp/server.ts')).serveMcp(options));
