/** The rows of a table that the command line names, or all if it names none. Exits with status 2 on an unknown name. */
export function selectByArguments<Row extends { name: string }>(rows: Row[]): Row[] {
  const wanted = process.argv.slice(2);
  const known = rows.map(({ name }) => name);
  const unknown = wanted.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    console.error(`Unknown: ${unknown.join(', ')}. The names are: ${known.join(', ')}.`);
    process.exit(2);
  }
  return wanted.length === 0 ? rows : rows.filter(({ name }) => wanted.includes(name));
}
