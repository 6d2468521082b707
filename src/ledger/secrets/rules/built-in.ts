// Candor's own rules. Each takes time in proportion to its text, and none needs a dependency.
import { ASSIGNMENT_RULE } from './assignment.ts';
import { AWS_SECRET_KEY_RULE } from './aws-secret-key.ts';
import { AUTHORIZATION_RULE, COOKIE_RULE, URL_PASSWORD_RULE } from './http.ts';
import { JWT_RULE } from './jwt.ts';
import { PRIVATE_KEY_RULE } from './private-key.ts';
import type { Rule } from './rule.ts';
import { VENDOR_RULES } from './vendors.ts';

export const BUILT_IN_RULES: Rule[] = [
  PRIVATE_KEY_RULE,
  ...VENDOR_RULES,
  AWS_SECRET_KEY_RULE,
  JWT_RULE,
  URL_PASSWORD_RULE,
  AUTHORIZATION_RULE,
  COOKIE_RULE,
  ASSIGNMENT_RULE,
];
