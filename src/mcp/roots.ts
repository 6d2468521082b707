// The roots that an MCP client declares.
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { errorMessage } from '../platform/errors.ts';

const LIST_MS = 3000;

export interface Declared {
  folders: string[];
  /** Why the client's roots are not known, though it has some. */
  failure?: string;
}

function foldersOf(roots: { uri: string }[]): string[] {
  return roots.filter(({ uri }) => /^file:\/\/(localhost)?\//.test(uri)).map(({ uri }) => fileURLToPath(uri));
}

/** From the 2026 protocol on, a server asks by turning the call back, and the client repeats it with its roots. */
function fromRetry({ mcpReq: { envelope, inputResponses } }: ServerContext): Declared | InputRequiredResult {
  const capabilities = (envelope as Record<string, { roots?: object } | undefined>)[CLIENT_CAPABILITIES_META_KEY];
  if (!capabilities?.roots) return { folders: [] };
  if (!inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
  const response = inputResponse(inputResponses, 'roots');
  return response.kind === 'roots'
    ? { folders: foldersOf(response.roots) }
    : { folders: [], failure: 'the client did not list its roots' };
}

/** Asks the client, again only when it says that they changed. One that never says so is asked on every call. */
export class ClientRoots {
  private listed: Promise<Declared> | undefined;

  constructor(private readonly server: Server) {
    server.setNotificationHandler('notifications/roots/list_changed', () => {
      this.listed = undefined;
    });
  }

  async get(context: ServerContext): Promise<Declared | InputRequiredResult> {
    if (context.mcpReq.envelope) return fromRetry(context);
    const { roots } = this.server.getClientCapabilities() ?? {};
    if (!roots) return { folders: [] };
    const listed = this.listed ?? this.ask();
    this.listed = listed;
    const declared = await listed;
    if (this.listed === listed && (declared.failure || !roots.listChanged)) this.listed = undefined;
    return declared;
  }

  private async ask(): Promise<Declared> {
    try {
      return { folders: foldersOf((await this.server.listRoots(undefined, { timeout: LIST_MS })).roots) };
    } catch (error) {
      return { folders: [], failure: `the client's roots could not be listed (${errorMessage(error)})` };
    }
  }
}
