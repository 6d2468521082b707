import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Some packages have its text only at the end of their README. */
function licenceIn(folder: string): string | undefined {
  const read = (name: RegExp): string | undefined => {
    const file = readdirSync(folder).find((each) => name.test(each));
    return file && readFileSync(join(folder, file), 'utf8');
  };
  return read(/^licen[cs]e/i) ?? /^#+ licen[cs]e\s(.*\bCopyright\b.*)/ims.exec(read(/^readme/i) ?? '')?.[1];
}

/** The licences of the packages that these bundled files come from. Throws if one has none. */
export function licencesOf(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(path)?.[1] ?? []);
  const sections = [...new Set(folders)].map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const licence = licenceIn(folder);
    if (!licence) throw new Error(`${name} is bundled and has no licence`);
    return `## ${name} ${version}\n\n${licence.trim()}\n`;
  });
  return `# Licences of bundled packages\n\n${sections.sort().join('\n')}`;
}
