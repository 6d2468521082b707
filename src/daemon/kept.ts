// A long-lived client's connections between its calls. Making one costs as much as answering a simple question.
// A daemon hangs up on all of them when it gives up its address.
import type { Reached } from './launch.ts';

export class KeptConnections {
  private readonly bySocket = new Map<string, Reached>();

  /** The connection of the last call, if its daemon is still there. */
  take(socket: string): Reached | undefined {
    const kept = this.bySocket.get(socket);
    this.bySocket.delete(socket);
    if (kept?.connection.isQuiet) return kept;
    kept?.connection.close();
    return undefined;
  }

  keep(socket: string, reached: Reached): void {
    this.bySocket.get(socket)?.connection.close();
    this.bySocket.set(socket, reached);
  }

  close(): void {
    for (const { connection } of this.bySocket.values()) connection.close();
    this.bySocket.clear();
  }
}
