// Candor's own rules. Each takes time in proportion to its text, and none needs a dependency.
import { ASSIGNMENT_RULE } from './assignment.ts';
import { AWS_SECRET_KEY_RULE } from './aws-secret-key.ts';
import { COMMAND_RULES } from './commands.ts';
import { CREDENTIAL_FILE_RULES } from './credential-files.ts';
import { AUTHORIZATION_RULE, CONNECTION_RULE, COOKIE_RULE, SIGNED_URL_RULE, URL_PASSWORD_RULE } from './http.ts';
import { JWT_RULE } from './jwt.ts';
import { NEARBY_RULE } from './nearby.ts';
import { PRIVATE_KEY_RULE } from './private-key.ts';
import type { Rule } from './rule.ts';
import { VENDOR_RULES } from './vendors.ts';

export const BUILT_IN_RULES: Rule[] = [
  PRIVATE_KEY_RULE,
  ...VENDOR_RULES,
  AWS_SECRET_KEY_RULE,
  JWT_RULE,
  URL_PASSWORD_RULE,
  CONNECTION_RULE,
  SIGNED_URL_RULE,
  AUTHORIZATION_RULE,
  COOKIE_RULE,
  ...CREDENTIAL_FILE_RULES,
  ...COMMAND_RULES,
  NEARBY_RULE,
  ASSIGNMENT_RULE,
];
