// All that the page shows follows from the fragment of its URL, as in `#/session?id=3f2a&event=9b02`.
import { useEffect, useState } from 'preact/hooks';

export type View = 'sessions' | 'session' | 'search' | 'file' | 'secrets' | 'status';
export type Params = Record<string, string | undefined>;

export function linkTo(view: View, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${view}${query.size > 0 ? `?${query}` : ''}`;
}

export function go(view: View, params?: Params): void {
  location.hash = linkTo(view, params);
}

export function useRoute(): { view: string; params: Params } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, view, query] = /^#\/(\w+)\??(.*)/s.exec(hash) ?? [];
  return { view: view ?? 'sessions', params: Object.fromEntries(new URLSearchParams(query)) };
}
