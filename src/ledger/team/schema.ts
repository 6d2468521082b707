// The team store's tables, and the rules that the database itself holds them to. docs/team.md describes them.
// A released migration never changes: add the next one.

/** A member may read every machine's content. */
export const READER_ROLE = 'candor_reader';

const TABLES = `
  -- "unclean_lines" is the machine's own word on how many of its quarantined lines hold a secret or are unscanned.
  CREATE TABLE candor.machines (
    key integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL UNIQUE, ledger text NOT NULL,
    owner name NOT NULL, unclean_lines integer NOT NULL DEFAULT 0 CHECK (unclean_lines >= 0)
  );
  -- A machine's last key is the pinned one.
  CREATE TABLE candor.keys (
    number integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, machine integer NOT NULL REFERENCES candor.machines,
    verifier text NOT NULL, pinned_at timestamptz NOT NULL DEFAULT now(), pinned_by name NOT NULL DEFAULT session_user
  );
  -- "peaks" is the right edge of the tree, from which the next checkpoint must follow.
  CREATE TABLE candor.checkpoints (
    machine integer REFERENCES candor.machines, size bigint, note text NOT NULL, peaks bytea[] NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (machine, size)
  );
  CREATE TABLE candor.events (
    machine integer, position bigint, slot bigint NOT NULL, time bigint NOT NULL, supersedes bigint, id bytea NOT NULL,
    session text COLLATE "C" NOT NULL, kind text NOT NULL, detection text NOT NULL, header bytea NOT NULL,
    PRIMARY KEY (machine, position), CHECK (abs(time) <= 8640000000000000)
  );
  CREATE INDEX ON candor.events (machine, session, slot);
  CREATE INDEX ON candor.events (id);
  CREATE INDEX ON candor.events (machine, supersedes) WHERE supersedes IS NOT NULL;
  CREATE INDEX ON candor.events (machine, position) WHERE detection <> 'clean';
  -- What content has been sent, so that content which is missing can be told from content that was withheld.
  -- "derivation" names the rules that gave its words and facts.
  CREATE TABLE candor.deliveries (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, machine integer NOT NULL REFERENCES candor.machines,
    positions int8multirange NOT NULL, count integer NOT NULL, derivation text NOT NULL
  );
  CREATE TABLE candor.erasures (
    machine integer, position bigint, had_content boolean NOT NULL, PRIMARY KEY (machine, position)
  );
  CREATE TABLE candor.sessions (
    machine integer, id text COLLATE "C", delivery bigint NOT NULL, agent text NOT NULL, is_sourced boolean NOT NULL,
    started bigint, ended bigint, events bigint NOT NULL, prompts bigint NOT NULL, tool_calls bigint NOT NULL,
    edits bigint NOT NULL, PRIMARY KEY (id, machine)
  );
  -- All that is private is here. A tsvector holds 1 MB, so a longer text has only "*", and is searched by its words.
  CREATE TABLE candor.contents (
    machine integer, position bigint, delivery bigint NOT NULL, slot bigint NOT NULL, time bigint NOT NULL,
    session text COLLATE "C" NOT NULL, kind text NOT NULL, facts jsonb NOT NULL, salt bytea NOT NULL,
    body bytea NOT NULL, words text COLLATE "C" NOT NULL,
    terms tsvector NOT NULL GENERATED ALWAYS AS (array_to_tsvector(
      string_to_array(CASE WHEN octet_length(words) > 300000 THEN '*' ELSE btrim(words) END, ' ')
    )) STORED,
    PRIMARY KEY (machine, position)
  );
  CREATE INDEX ON candor.contents (machine, session);
  CREATE INDEX ON candor.contents USING gin (terms);
  DO $$ BEGIN
    ALTER TABLE candor.contents
      ALTER body SET COMPRESSION lz4, ALTER words SET COMPRESSION lz4, ALTER terms SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN RAISE NOTICE 'This server has no lz4, so its default applies.';
  END $$;`;

const APPEND_ONLY = `
  CREATE FUNCTION candor.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE insufficient_privilege USING MESSAGE = format('candor.%s is append-only', TG_TABLE_NAME);
  END $$;
  ${['keys', 'checkpoints', 'events', 'deliveries', 'erasures']
    .map(
      (table) => `CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON candor.${table}
        FOR EACH STATEMENT EXECUTE FUNCTION candor.refuse();`,
    )
    .join('\n')}
  CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON candor.contents
    FOR EACH STATEMENT EXECUTE FUNCTION candor.refuse();
  CREATE FUNCTION candor.require_erasure() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT FROM candor.erasures WHERE (machine, position) = (OLD.machine, OLD.position)) THEN
      RETURN OLD;
    END IF;
    RAISE insufficient_privilege USING MESSAGE = 'content is deleted only by candor.erase';
  END $$;
  CREATE TRIGGER erasure_only BEFORE DELETE ON candor.contents FOR EACH ROW EXECUTE FUNCTION candor.require_erasure();`;

/** Such a function runs as the schema's owner, so it asks who has logged in, and trusts no path of theirs. */
const AS_OWNER = 'LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp';

// guard: store-reader-role
const READING = `
  CREATE VIEW candor.readable AS SELECT key FROM candor.machines
    WHERE owner = session_user OR has_schema_privilege(session_user, 'candor', 'CREATE')
      OR pg_has_role(session_user, to_regrole('${READER_ROLE}'), 'MEMBER');
  ALTER TABLE candor.contents ENABLE ROW LEVEL SECURITY;
  CREATE POLICY readers ON candor.contents FOR SELECT USING (machine IN (SELECT key FROM candor.readable));
  GRANT USAGE ON SCHEMA candor TO PUBLIC;
  GRANT SELECT ON ALL TABLES IN SCHEMA candor TO PUBLIC;

  -- Under a row policy PostgreSQL does not use the text index, so this applies the same rule itself.
  -- The index holds no order of words: "needles" must all occur, and one of "places" if there are any.
  CREATE FUNCTION candor.matches(query tsquery, needles text[], places text[], has_phrase boolean)
  RETURNS TABLE (machine integer, at bigint, delivery bigint, slot bigint, "time" bigint, session text, kind text)
  STABLE ${AS_OWNER} AS $$ DECLARE readable integer[] := ARRAY(SELECT key FROM candor.readable); BEGIN
    RETURN QUERY SELECT c.machine, c.position, c.delivery, c.slot, c.time, c.session, c.kind FROM candor.contents c
    WHERE c.terms @@ (query || '''*'''::tsquery) AND c.machine = ANY (readable)
      AND (NOT (has_phrase OR octet_length(c.words) > 300000)
        OR c.words LIKE ALL (needles) AND (places = '{}' OR c.words LIKE ANY (places)));
  END $$;
  DO $$ BEGIN CREATE ROLE ${READER_ROLE} NOLOGIN;
  EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
    RAISE NOTICE 'The reader role exists, or is left to an administrator.';
  END $$;`;

const ERASE = `
  -- Deletes the content that a stored header of the caller's own machine accounts for, and no other. The same events
  -- go from the caller's other machines too, which hold them after a ledger has been pushed under a new name.
  CREATE FUNCTION candor.erase(of_machine integer, by_position bigint) RETURNS void ${AS_OWNER} AS $$
  DECLARE
    own integer[] := ARRAY(SELECT key FROM candor.machines WHERE owner = session_user);
    fields jsonb := (
      SELECT convert_from(header, 'UTF8') FROM candor.events WHERE (machine, position) = (of_machine, by_position));
    machines integer[];
    positions bigint[];
  BEGIN
    IF NOT of_machine = ANY (own) THEN
      RAISE insufficient_privilege USING MESSAGE = 'the machine belongs to another role';
    END IF;
    WITH runs AS (
      SELECT (run ->> 0)::bigint AS low, (run ->> 1)::bigint AS high FROM jsonb_array_elements(fields -> 'erases') run
      UNION SELECT (fields ->> 'supersedes')::bigint, (fields ->> 'supersedes')::bigint
    ), noted AS (
      INSERT INTO candor.erasures
      SELECT copy.machine, copy.position,
        EXISTS (SELECT FROM candor.contents c WHERE (c.machine, c.position) = (copy.machine, copy.position))
      FROM runs
        JOIN candor.events named ON named.machine = of_machine AND named.position BETWEEN low AND high
        JOIN candor.events copy ON copy.id = named.id AND copy.machine = ANY (own)
      WHERE named.session = fields ->> 'session' AND named.position < by_position
      ON CONFLICT DO NOTHING RETURNING machine, position
    )
    SELECT array_agg(machine), array_agg(position) INTO machines, positions FROM noted;
    DELETE FROM candor.contents c USING unnest(machines, positions) gone (machine, position)
    WHERE (c.machine, c.position) = (gone.machine, gone.position);
  END $$;`;

// guard: push-consistency, store-consistency, push-key-pinning, store-key-pinning, store-own-machines
const WITNESS = `
  -- The tree of RFC 6962: the right edge after more leaves, and the root of an edge.
  CREATE FUNCTION candor.grown(peaks bytea[], size bigint, headers bytea[]) RETURNS bytea[]
  LANGUAGE plpgsql IMMUTABLE AS $$
  DECLARE top integer := cardinality(peaks); node bytea; carry bigint;
  BEGIN
    FOREACH node IN ARRAY headers LOOP
      node := sha256('\\x00'::bytea || node);
      carry := size;
      WHILE carry % 2 = 1 LOOP
        node := sha256('\\x01'::bytea || peaks[top] || node);
        top := top - 1;
        carry := carry / 2;
      END LOOP;
      top := top + 1;
      peaks[top] := node;
      size := size + 1;
    END LOOP;
    RETURN peaks[1:top];
  END $$;
  CREATE FUNCTION candor.root(peaks bytea[]) RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
  DECLARE root bytea := coalesce(peaks[cardinality(peaks)], sha256(''));
  BEGIN
    FOR at IN REVERSE cardinality(peaks) - 1 .. 1 LOOP root := sha256('\\x01'::bytea || peaks[at] || root); END LOOP;
    RETURN root;
  END $$;

  -- Admits a machine's next checkpoint, and gives the machine's key. Its pushes take turns on the lock taken here.
  CREATE FUNCTION candor.witness(
    machine_name text, ledger_name text, given_key text, old_size bigint, new_note text, headers bytea[]
  ) RETURNS integer LANGUAGE plpgsql AS $$
  DECLARE
    own candor.machines;
    last candor.checkpoints;
    pinned text;
    new_size bigint := old_size + cardinality(headers);
    edge bytea[];
  BEGIN
    IF NOT EXISTS (SELECT FROM candor.machines WHERE name = machine_name) THEN
      INSERT INTO candor.machines (name, ledger, owner) VALUES (machine_name, ledger_name, session_user)
      ON CONFLICT DO NOTHING RETURNING * INTO own;
      IF FOUND THEN INSERT INTO candor.keys (machine, verifier) VALUES (own.key, given_key); END IF;
    END IF;
    SELECT * INTO own FROM candor.machines WHERE name = machine_name AND owner = session_user FOR UPDATE;
    IF NOT FOUND THEN
      RAISE insufficient_privilege USING MESSAGE = format('the machine %s belongs to another role', machine_name);
    END IF;
    SELECT verifier INTO pinned FROM candor.keys WHERE machine = own.key ORDER BY number DESC LIMIT 1;
    IF pinned IS DISTINCT FROM given_key THEN
      RAISE SQLSTATE 'CDR02' USING MESSAGE = format('the key %s is pinned, and not %s', pinned, given_key);
    END IF;
    SELECT * INTO last FROM candor.checkpoints WHERE machine = own.key ORDER BY size DESC LIMIT 1;
    IF coalesce(last.size, 0) IS DISTINCT FROM old_size THEN
      RAISE SQLSTATE 'CDR01' USING MESSAGE = 'the machine has been pushed meanwhile';
    END IF;
    edge := candor.grown(coalesce(last.peaks, '{}'), old_size, headers);
    IF starts_with(new_note, format(E'%s\\n%s\\n%s\\n', split_part(pinned, '+', 1), new_size,
        encode(candor.root(edge), 'base64'))) IS NOT TRUE THEN
      RAISE SQLSTATE 'CDR03' USING MESSAGE = format(
        'the checkpoint of size %s and root %s does not extend that of size %s and root %s',
        split_part(new_note, E'\\n', 2), split_part(new_note, E'\\n', 3), old_size, split_part(last.note, E'\\n', 3));
    END IF;
    INSERT INTO candor.checkpoints VALUES (own.key, new_size, new_note, edge) ON CONFLICT DO NOTHING;
    RETURN own.key;
  END $$;
  REVOKE ALL ON FUNCTION candor.witness FROM PUBLIC;`;

const APPEND = `
  -- The one way in: a machine's next headers with their checkpoint, and content for these or for earlier events.
  CREATE FUNCTION candor.append(
    machine_name text, ledger_name text, given_key text, old_size bigint, new_note text,
    headers bytea[], times bigint[], slots bigint[],
    positions bigint[], salts bytea[], bodies bytea[], all_words text[], all_facts text[], derived_by text
  ) RETURNS void ${AS_OWNER} AS $$
  DECLARE
    own integer := candor.witness(machine_name, ledger_name, given_key, old_size, new_note, headers);
    sent bigint := nextval('candor.deliveries_number_seq');
    faults bigint;
    accounting bigint[];
  BEGIN
    SET LOCAL synchronous_commit = on;
    WITH given AS MATERIALIZED (
      SELECT old_size + number - 1 AS position, slot, time, header, convert_from(header, 'UTF8')::jsonb AS fields
      FROM unnest(headers, times, slots) WITH ORDINALITY item (header, time, slot, number)
    ), added AS (
      INSERT INTO candor.events
      SELECT own, position, slot, time, (fields ->> 'supersedes')::bigint, sha256('\\x00'::bytea || header),
        fields ->> 'session', fields ->> 'kind', fields ->> 'detection', header
      FROM given
    ), counted AS (
      INSERT INTO candor.sessions AS s
      SELECT own, fields ->> 'session', sent,
        (array_agg(fields ->> 'agent' ORDER BY fields ->> 'origin' <> 'source', position))[1],
        bool_or(fields ->> 'origin' = 'source'),
        min(time) FILTER (WHERE NOT fields ? 'erases'), max(time) FILTER (WHERE NOT fields ? 'erases'), count(*),
        count(*) FILTER (WHERE fields ->> 'kind' = 'prompt'), count(*) FILTER (WHERE fields ->> 'kind' = 'tool-call'),
        count(*) FILTER (WHERE fields ->> 'kind' = 'edit')
      FROM given WHERE NOT fields ? 'supersedes' GROUP BY 2
      ON CONFLICT (id, machine) DO UPDATE SET
        agent = CASE WHEN excluded.is_sourced AND NOT s.is_sourced THEN excluded.agent ELSE s.agent END,
        is_sourced = s.is_sourced OR excluded.is_sourced,
        started = least(s.started, excluded.started), ended = greatest(s.ended, excluded.ended),
        events = s.events + excluded.events, prompts = s.prompts + excluded.prompts,
        tool_calls = s.tool_calls + excluded.tool_calls, edits = s.edits + excluded.edits
    )
    SELECT count(*) FILTER (WHERE (fields ->> 'position')::bigint IS DISTINCT FROM position),
      array_agg(position) FILTER (WHERE fields ?| '{erases,supersedes}')
    INTO faults, accounting FROM given;
    IF faults > 0 THEN RAISE SQLSTATE 'CDR04' USING MESSAGE = 'a header is not at its own position'; END IF;
    PERFORM candor.erase(own, at) FROM unnest(accounting) at;

    WITH given AS MATERIALIZED (
      SELECT item.*, e.slot, e.time, e.session, e.kind, length(salt) = 16 AND e.detection <> 'failed'
        AND encode(sha256(salt || body), 'hex') = convert_from(e.header, 'UTF8')::json ->> 'content' AS is_sound
      FROM unnest(positions, salts, bodies, all_words, all_facts) item (position, salt, body, words, facts)
        LEFT JOIN LATERAL (SELECT * FROM candor.events e WHERE (e.machine, e.position) = (own, item.position) LIMIT 1) e
          ON true
    ), added AS (
      INSERT INTO candor.contents
      SELECT own, position, sent, slot, time, session, kind, facts::jsonb, salt, body, words FROM given
      WHERE is_sound AND NOT EXISTS (SELECT FROM candor.erasures x WHERE (x.machine, x.position) = (own, given.position))
      ON CONFLICT DO NOTHING RETURNING position
    ), noted AS (
      INSERT INTO candor.deliveries OVERRIDING SYSTEM VALUE
      SELECT sent, own, coalesce(range_agg(int8range(position, position + 1)), '{}'), count(*), derived_by FROM added
    )
    SELECT count(*) FILTER (WHERE is_sound IS NOT TRUE) INTO faults FROM given;
    IF faults > 0 THEN
      RAISE SQLSTATE 'CDR04' USING MESSAGE = 'content was sent that is unscanned, or is not what its header vouches for';
    END IF;
  END $$;`;

const REPORT = `
  CREATE FUNCTION candor.report(machine_name text, lines integer) RETURNS void ${AS_OWNER} AS $$ BEGIN
    UPDATE candor.machines SET unclean_lines = lines
    WHERE name = machine_name AND owner = session_user AND unclean_lines <> lines;
  END $$;`;

/** All that are due run in one transaction. The store's version is how many have run. */
// guard: store-append-only
export const MIGRATIONS: string[] = [[TABLES, APPEND_ONLY, READING, ERASE, WITNESS, APPEND, REPORT].join('\n')];
