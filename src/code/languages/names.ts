/** The languages that have an extractor, as users name them. Settings are checked by it without loading any of them. */
export const LANGUAGE_NAMES: readonly string[] = [
  'bash',
  'c',
  'cpp',
  'csharp',
  'go',
  'java',
  'javascript',
  'kotlin',
  'php',
  'python',
  'ruby',
  'rust',
  'svelte',
  'tsx',
  'typescript',
  'vue',
];
