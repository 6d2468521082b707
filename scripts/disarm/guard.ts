export interface Edit {
  /** Relative to the checkout. */
  file: string;
  /** Exact text, which must occur once. */
  find: string;
  replace: string;
}

export interface TestName {
  /** Relative to the checkout. */
  file: string;
  /** The test's own title. If that is not unique in the file, put its `describe` titles first, joined by spaces. */
  title: string;
}

export interface Guard {
  name: string;
  /** Applied in order. Together they disable the guard. */
  edits: [Edit, ...Edit[]];
  /** The test that must then fail. */
  test: TestName;
  /** Part of the message that it must fail with. Diffs and stack frames are not searched. */
  message: string | RegExp;
}
