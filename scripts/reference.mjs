// Writes docs/api.md from the built package's types and their comments. With --check it fails if that page is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { Application, Converter } from 'typedoc';
import { pageOf } from './reference-page.mjs';
import { fail, root } from './shell.mjs';

process.chdir(root);
const PAGE = 'docs/api.md';

const app = await Application.bootstrap({
  entryPoints: ['dist/index.d.ts'],
  tsconfig: 'scripts/tsconfig.reference.json',
  logLevel: 'Warn',
  disableSources: true,
  readme: 'none',
  excludeExternals: true,
  sort: ['source-order'],
  groupOrder: ['Functions', 'Variables', 'Classes', '*'],
  validation: { notDocumented: true, notExported: false },
  requiredToBeDocumented: ['Function', 'Class', 'Variable', 'Method', 'Interface', 'TypeAlias'],
  // The types inside these are covered by the comment on the whole.
  intentionallyNotDocumented: ['Task.[declaredWithTask]', 'task.__type.fn', 'importTask.F', 'loadNative.T'],
});

// TypeDoc prints some types wrongly, such as [C, ...A] as [C, ...A[]]. So declarations are quoted as tsc wrote them.
const nodes = new Map();
app.converter.on(Converter.EVENT_CREATE_SIGNATURE, (context, signature, node) => nodes.set(signature, node));
app.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, declaration) =>
  nodes.set(declaration, context.getSymbolFromReflection(declaration)?.declarations?.[0]),
);

const project = (await app.convert()) ?? process.exit(1);
app.validate(project);
if (app.logger.hasErrors() || app.logger.hasWarnings()) process.exit(1);

const page = await pageOf(project, (reflection) => nodes.get(reflection).getText());
if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (page !== readFileSync(PAGE, 'utf8')) fail(`${PAGE} does not match lib/. Run npm run docs`);
