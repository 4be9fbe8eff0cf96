// The layout of docs/api.md: each export with its declaration, its comment and one table of its members.
import { format, resolveConfig } from 'prettier';
import { Comment, ReflectionKind } from 'typedoc';

const INTRODUCTION = `# API reference

Everything that \`green-arena\` exports. \`npm run docs\` writes this page from the comments in \`lib/\`; the
[manual](../README.md#manual) explains how the parts go together.`;

/** These keep the headings of `task` and `Task` apart. */
const KEYWORDS = {
  [ReflectionKind.Class]: 'class ',
  [ReflectionKind.Interface]: 'interface ',
  [ReflectionKind.TypeAlias]: 'type ',
};

const titleOf = ({ kind, name }) => (KEYWORDS[kind] ?? '') + name;
const linkTo = (item) => `[${item.name}](#${titleOf(item).toLowerCase().replace(' ', '-')})`;
const commentOf = ({ comment }) => Comment.combineDisplayParts(comment?.summary);
const cell = (text) => text.replace(/\s+/g, ' ').replaceAll('|', '\\|');

/** What has a comment of its own: each overload, a getter, or else the declaration itself. */
function formsOf(declaration) {
  const signatures = declaration.getAllSignatures();
  return signatures.length > 0 ? signatures : [declaration];
}

/** Such as the key that keeps a plain object from passing for a task. */
const isBrand = (member) => member.name.startsWith('[') && !member.kindOf(ReflectionKind.Method);

function entryOf(item, textOf) {
  const forms = formsOf(item);
  const code = forms.map((form) => textOf(form).replace(/^export (declare )?/, '')).join('\n');
  const comments = new Set(forms.map(commentOf));
  if (!item.kindOf(ReflectionKind.ClassOrInterface)) return ['```ts\n' + code + '\n```', ...comments];

  const head = code.slice(0, code.indexOf(' {\n'));
  const rows = item.children
    .filter((member) => !isBrand(member) && !member.inheritedFrom && !member.signatures?.[0].inheritedFrom)
    .flatMap(formsOf)
    .map((form) => `| \`${cell(textOf(form)).replace(/;(?= }|$)/g, '')}\` | ${cell(commentOf(form))} |`);
  // Aligned, the tables would be mostly spaces.
  const table = ['<!-- prettier-ignore -->', '| Member | Meaning |', '| --- | --- |', ...rows].join('\n');
  return [...(head === titleOf(item) ? [] : [`\`${head}\``]), ...comments, table];
}

/** `textOf` gives the source of a declaration or a signature. */
export async function pageOf({ groups }, textOf) {
  const sections = groups.map(({ title, children }) => [
    title,
    children.toSorted((a, b) => a.name.localeCompare(b.name, 'en')),
  ]);
  const blocks = [
    INTRODUCTION,
    sections.map(([title, items]) => `- **${title}:** ${items.map(linkTo).join(', ')}`).join('\n'),
    ...sections.flatMap(([title, items]) => [
      `## ${title}`,
      ...items.flatMap((item) => [`### ${titleOf(item)}`, ...entryOf(item, textOf)]),
    ]),
  ];
  return format(blocks.join('\n\n'), { ...(await resolveConfig(import.meta.url)), parser: 'markdown' });
}
