// Languages with no extractor. Their files are only searched for words, so that an answer can name the ones
// that it had to leave out.
const EXTENSIONS: Record<string, string> = {
  astro: 'astro',
  bash: 'sh bash zsh',
  c: 'c h',
  clojure: 'clj cljs cljc',
  coffeescript: 'coffee',
  cpp: 'cc cpp cxx hh hpp hxx cu',
  csharp: 'cs',
  cython: 'pyx pxd',
  dart: 'dart',
  elixir: 'ex exs',
  elm: 'elm',
  erlang: 'erl hrl',
  fsharp: 'fs fsx',
  glimmer: 'gjs gts',
  go: 'go',
  groovy: 'groovy',
  haskell: 'hs',
  java: 'java',
  julia: 'jl',
  kotlin: 'kt kts',
  lua: 'lua',
  mdx: 'mdx',
  notebook: 'ipynb',
  'objective-c': 'm mm',
  ocaml: 'ml mli',
  perl: 'pl pm',
  php: 'php',
  powershell: 'ps1 psm1',
  r: 'r',
  ruby: 'rb rake',
  rust: 'rs',
  scala: 'scala',
  solidity: 'sol',
  svelte: 'svelte',
  swift: 'swift',
  vue: 'vue',
  zig: 'zig',
};

/** Language names by extension. */
export const UNPARSED: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, extensions]) =>
    extensions.split(' ').map((extension) => [extension, name] as const),
  ),
);
