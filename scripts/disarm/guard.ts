export interface Edit {
  /** Text that starts once in the code marked with `// guard: <name>`. The amount of white space does not matter. */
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
  /** Together they disable the guard. */
  edits: [Edit, ...Edit[]];
  /** The test that must then fail. */
  test: TestName;
  /** Part of the message that it must fail with. Diffs and stack frames are not searched. */
  message: string | RegExp;
}
