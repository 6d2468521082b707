// The two ways in which a question learns what has changed in the tree.
import { Sandbox } from './sandbox.ts';

export const BARRIERS = process.platform === 'linux' ? ['sweep', 'watcher'] : ['sweep'];

export function sandboxWith(barrier) {
  const box = new Sandbox();
  box.configure({ index: { watch: barrier === 'watcher' } });
  return box;
}
