export const USER_VARIABLES = /^(HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** The variables that say where a user's git settings are. A daemon must use its caller's, not its own. */
export type GitUser = Record<string, string | undefined>;

export function gitUserOf(variables: GitUser): GitUser {
  // Reading a value of `process.env` is slow, so the names are sifted first.
  const names = Object.keys(variables).filter((name) => USER_VARIABLES.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, variables[name]]));
}
