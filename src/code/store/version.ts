/** Raise this with any change to the tables. An index is never migrated: a new one is built beside the old. */
export const SCHEMA_VERSION = 1;
