// A long-lived client's connections between its calls. Making one costs as much as answering a simple question.
import { statSync } from 'node:fs';
import type { Reached } from './launch.ts';

const inodeOf = (socket: string): number | undefined => statSync(socket, { throwIfNoEntry: false })?.ino;

export class KeptConnections {
  private readonly bySocket = new Map<string, Reached & { inode: number | undefined }>();

  /** The connection of the last call, if the same daemon still has the address. */
  take(socket: string): Reached | undefined {
    const kept = this.bySocket.get(socket);
    this.bySocket.delete(socket);
    if (kept?.connection.isQuiet && kept.inode === inodeOf(socket)) return kept;
    kept?.connection.close();
    return undefined;
  }

  keep(socket: string, reached: Reached): void {
    this.bySocket.get(socket)?.connection.close();
    this.bySocket.set(socket, { inode: inodeOf(socket), ...reached });
  }

  close(): void {
    for (const { connection } of this.bySocket.values()) connection.close();
    this.bySocket.clear();
  }
}
