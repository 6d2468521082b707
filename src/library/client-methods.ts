import type { CallOptions, Client } from '../app/client.ts';
import { hasScope, operation, operationNames } from '../protocol/operations.ts';
import { methodsOf } from './methods.ts';

/** A method for each operation of a scope, named by its last word. */
export function clientMethods(scope: 'tree' | 'ledger', client: Client, options: CallOptions): object {
  const names = operationNames.filter((name) => hasScope(name, scope));
  return methodsOf(Object.fromEntries(names.map((name) => [name.split(' ').at(-1) ?? name, name])), {
    noun: scope === 'tree' ? 'index' : scope,
    parametersOf: (name) => operation(name).parameters,
    call: (name, input) => client.call(name, input, options),
    close: () => client.close(),
  });
}
