import { Lines } from '../../../platform/text.ts';
import { emptyFacts } from '../../facts/facts.ts';
import { addLostUses, restoreOffsets, syntaxGap } from '../broken-code.ts';
import type { Extraction } from '../language.ts';
import { addMarkupUses, splitComponent } from './components.ts';
import { type Parsed, parse } from './parse.ts';
import { repair } from './repair.ts';
import { classVisitors } from './syntax/classes.ts';
import { commonJsVisitors } from './syntax/commonjs.ts';
import { conditionVisitors } from './syntax/conditions.ts';
import { esmVisitors } from './syntax/esm.ts';
import { expressionVisitors } from './syntax/expressions.ts';
import { functionVisitors } from './syntax/functions.ts';
import { objectVisitors } from './syntax/objects.ts';
import { typeDeclarationVisitors } from './syntax/type-declarations.ts';
import { typeVisitors } from './syntax/types.ts';
import { variableVisitors } from './syntax/variables.ts';
import { Walker } from './syntax/walker.ts';

const visitors = {
  ...expressionVisitors,
  ...conditionVisitors,
  ...variableVisitors,
  ...functionVisitors,
  ...classVisitors,
  ...objectVisitors,
  ...typeVisitors,
  ...typeDeclarationVisitors,
  ...esmVisitors,
  ...commonJsVisitors,
};

export function extract(text: string, dialect: string): Extraction {
  if (dialect !== 'vue' && dialect !== 'svelte') return extractScript(text, dialect);
  const component = splitComponent(text);
  const extraction = extractScript(component.script, component.dialect);
  addMarkupUses(extraction.facts, component.markup, new Lines(text));
  return extraction;
}

function extractScript(text: string, dialect: string): Extraction {
  const lines = new Lines(text);
  const parsed = parse(text, dialect);
  // Flow annotations in a JavaScript file mostly read as TypeScript.
  const whole = parsed.program || dialect !== 'js' ? parsed : parse(text, 'tsx');
  if (whole.program) return walk(whole, lines, dialect);

  const gap = syntaxGap(lines.lineAt(parsed.errorAt));
  const mended = new Lines(repair(text, dialect));
  const { facts, specifiers } = walk(parse(mended.text, dialect), mended, dialect);
  restoreOffsets(facts, mended, lines);
  addLostUses(facts, lines, mended, []);
  return { facts: { ...facts, gap }, specifiers };
}

function walk({ program, comments }: Parsed, lines: Lines, dialect: string): Extraction {
  if (!program) return { facts: emptyFacts(), specifiers: [] };
  return new Walker(visitors, lines, comments, dialect !== 'js').run(program);
}
