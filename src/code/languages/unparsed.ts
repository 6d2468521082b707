// Languages with no extractor. Their files are only searched for words, so that an answer can name the ones
// that it had to leave out.
const EXTENSIONS: Record<string, string> = {
  astro: 'astro',
  clojure: 'clj cljs cljc',
  coffeescript: 'coffee',
  cuda: 'cu',
  cython: 'pyx pxd',
  dart: 'dart',
  elixir: 'ex exs',
  elm: 'elm',
  erlang: 'erl hrl',
  fsharp: 'fs fsx',
  glimmer: 'gjs gts',
  groovy: 'groovy',
  haskell: 'hs',
  julia: 'jl',
  lua: 'lua',
  mdx: 'mdx',
  notebook: 'ipynb',
  'objective-c': 'm mm',
  ocaml: 'ml mli',
  perl: 'pl pm',
  powershell: 'ps1 psm1',
  r: 'r',
  scala: 'scala',
  solidity: 'sol',
  swift: 'swift',
  zig: 'zig',
  zsh: 'zsh',
};

/** Language names by extension. */
export const UNPARSED: ReadonlyMap<string, string> = new Map(
  Object.entries(EXTENSIONS).flatMap(([name, extensions]) =>
    extensions.split(' ').map((extension) => [extension, name] as const),
  ),
);
