const GRAMMARS = ['bash', 'c', 'c-sharp', 'cpp', 'go', 'java', 'php', 'python', 'ruby', 'rust'];

/** tree-sitter and its grammars, which the build copies into `dist` under their own names. */
export const WASM = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  'node_modules/@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm',
  ...GRAMMARS.map((name) => `node_modules/tree-sitter-${name}/tree-sitter-${name.replace('-', '_')}.wasm`),
];
