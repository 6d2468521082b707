export const USER_VARIABLES = /^(HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** The variables that say where a user's git settings are. A daemon must use its caller's, not its own. */
export type GitUser = Record<string, string | undefined>;

export function gitUserOf(variables: GitUser): GitUser {
  return Object.fromEntries(
    Object.entries(variables)
      .filter(([name]) => USER_VARIABLES.test(name))
      .sort(),
  );
}
