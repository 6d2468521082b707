// `impact`, `deps` and `map` as lines of text.
import type { Dependency, DepsResult, ImpactResult, List, MappedFile } from '../results.ts';
import { accountLines, fileLines } from './mentions.ts';
import { counted } from './words.ts';

const NAMED = 10;

function some(names: string[]): string {
  const more = names.length - NAMED;
  return `${names.slice(0, NAMED).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

const doubt = ({ confidence }: { confidence: string }): string => (confidence === 'possible' ? 'possible: ' : '');

export function impact(result: ImpactResult): string[] {
  const { items, total, subjects, tests, stopped, files = [], uncompared = [] } = result;
  const notCompared = uncompared.length > 0 ? [`Not source, so not compared: ${some(uncompared)}`] : [];
  if (subjects.length === 0 && tests.length === 0) return ['No definition has changed.', ...notCompared];
  const named = subjects.map(({ path, line, name, removed }) =>
    name === null ? path : `${name} (${removed ? `removed from ${path}` : `${path}:${line}`})`,
  );
  return [
    `${counted(total, 'dependent')} of ${some(named) || 'the changes'}`,
    tests.length > 0 ? `Tests: ${some(tests)}` : `No test file depends on ${stopped ? 'what was followed' : 'it'}.`,
    ...(stopped
      ? [
          `Stopped at depth ${stopped.depth} (${stopped.why}): the users of ${counted(stopped.unfollowed, 'definition')} are not listed.`,
        ]
      : []),
    ...notCompared,
    ...fileLines(files),
    ...items.map(
      (item) =>
        `${doubt(item)}${item.path}:${item.line}${item.within ? ` in ${item.within}` : ''}  depth ${item.depth}, via ${item.via}`,
    ),
    ...accountLines(result),
  ];
}

function dependencyLine(item: Dependency): string {
  const { direction, path, line, specifier, target, confidence } = item;
  if (direction === 'importer') return `${doubt(item)}${path}:${line}  imports it as ${specifier}`;
  const outside = confidence === 'certain' ? 'outside the tree' : 'not found';
  return `${target ? doubt(item) : ''}${path}:${line}  ${specifier} -> ${target ?? outside}`;
}

export function deps({ items, imports, importers }: DepsResult): string[] {
  return [`${counted(imports, 'import')}, ${counted(importers, 'importer')}`, ...items.map(dependencyLine)];
}

export function map({ items }: List<MappedFile>): string[] {
  if (items.length === 0) return ['No analysed source files.'];
  return items.flatMap(({ path, dependents, definitions }) => [
    `${path}  used by ${counted(dependents, 'file')}`,
    ...definitions.map((each) => `  ${path}:${each.line}  ${each.kind} ${each.qualifiedName}, ${each.dependents}`),
  ]);
}
