// The frame around every view.
import { type ComponentType, type JSX, render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Refreshes } from './api.ts';
import { type Actions, KEYS, onKey } from './keys.ts';
import { Empty } from './parts/answer.tsx';
import { NO_FOLDER } from './parts/projects.ts';
import { VerificationBadge, Verifications } from './parts/verification.tsx';
import { go, linkTo, type Params, useRoute, type View } from './route.ts';
import { keepScrollPositions } from './scroll.ts';
import { FileView } from './views/file.tsx';
import { SearchView } from './views/search.tsx';
import { SecretsView } from './views/secrets.tsx';
import { SessionView } from './views/session.tsx';
import { SessionsView } from './views/sessions.tsx';
import { StatusView } from './views/status.tsx';

const VIEWS: Record<View, { title: string; tab: View; Content: ComponentType<{ params: Params }> }> = {
  sessions: { title: 'Sessions', tab: 'sessions', Content: SessionsView },
  session: { title: 'Session', tab: 'sessions', Content: SessionView },
  search: { title: 'Search', tab: 'sessions', Content: SearchView },
  file: { title: 'Files', tab: 'file', Content: FileView },
  secrets: { title: 'Secrets', tab: 'secrets', Content: SecretsView },
  status: { title: 'Status', tab: 'status', Content: StatusView },
};

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', dataset.theme);
}

function Top({ tab, params, actions }: { tab?: View; params: Params; actions: Actions }): JSX.Element {
  const search = (event: SubmitEvent): void => {
    event.preventDefault();
    const input = (event.currentTarget as HTMLFormElement).elements[0] as HTMLInputElement;
    input.blur();
    if (input.value.trim())
      go('search', { q: input.value, project: params.project === NO_FOLDER ? undefined : params.project });
  };
  return (
    <header class="top">
      <a class="brand" href={linkTo('sessions')}>
        <img src="page.svg" alt="" width="22" height="22" /> Candor
      </a>
      <nav aria-label="Views">
        {Object.entries(VIEWS).flatMap(([view, each]) =>
          view === each.tab ? (
            <a key={view} href={linkTo(each.tab)} aria-current={view === tab ? 'page' : undefined}>
              {each.title}
            </a>
          ) : (
            []
          ),
        )}
      </nav>
      <form onSubmit={search}>
        <input
          id="search"
          key={params.q}
          type="search"
          defaultValue={params.q}
          aria-label="Search"
          placeholder="Search what was said and done   /"
        />
      </form>
      <VerificationBadge />
      <button
        type="button"
        class="icon"
        onClick={actions.refresh}
        aria-label="Read everything again"
        title="Read everything again (r)"
      >
        ↻
      </button>
      <button type="button" class="icon" onClick={switchTheme} aria-label="Light or dark" title="Light or dark (t)">
        ◐
      </button>
      <button type="button" class="icon" onClick={actions.help} aria-label="Keys" title="Keys (?)">
        ?
      </button>
    </header>
  );
}

function App(): JSX.Element {
  const { view, params } = useRoute();
  const [refreshes, setRefreshes] = useState(0);
  const help = useRef<HTMLDialogElement>(null);
  const current = Object.hasOwn(VIEWS, view) ? VIEWS[view as View] : undefined;
  const subject = params.q ?? params.target ?? params.id?.slice(0, 8);
  const actions: Actions = {
    help: () => help.current?.showModal(),
    refresh: () => setRefreshes((count) => count + 1),
    switchTheme,
  };
  useEffect(() => addEventListener('keydown', (event) => onKey(event, actions)), []);
  useEffect(() => {
    document.title = [subject ?? [], current?.title ?? 'Not found', 'Candor'].flat().join(' · ');
  }, [view, subject]);
  return (
    <Refreshes.Provider value={refreshes}>
      <Verifications>
        <Top tab={current?.tab} params={params} actions={actions} />
        <main>
          {current ? (
            <current.Content params={params} />
          ) : (
            <Empty title="There is no such view">Choose one above.</Empty>
          )}
        </main>
      </Verifications>
      <dialog ref={help} aria-label="Keys">
        <h2>Keys</h2>
        <dl class="keys">
          {Object.entries(KEYS).map(([key, [about]]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{about}</dd>
            </div>
          ))}
        </dl>
        <button type="button" onClick={() => help.current?.close()}>
          Close
        </button>
      </dialog>
    </Refreshes.Provider>
  );
}

document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
keepScrollPositions();
render(<App />, document.body.appendChild(document.createElement('div')));
