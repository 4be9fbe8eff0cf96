import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of lib/, lowest first. Each may import only those before it, so no cycle can form. */
const LAYERS = [
  ...['errors', 'host', 'loaders', 'native', 'loading', 'codec', 'results', 'running', 'future', 'runtime'],
  ...['async-value', 'task', 'lane', 'waiting', 'channel', 'arena', 'sharing', 'parallel', 'diagnostics'],
];

const mailboxWords = {
  regex: '/native/(mailbox|protocol)$',
  importNames: ['words', 'reals', 'incomingWords', 'HEADER_BYTES', 'Word', 'Real', 'Header'],
  message: "Only lib/native/ sees the mailbox's words. Use native/fields.ts or native/records.ts.",
};

function importsOf(files, lower) {
  const upward = {
    regex: `^\\.\\.(?!/(${lower.join('|')})(/|$))`,
    message: 'A folder of lib/ imports only those before it in LAYERS, of eslint.config.mjs.',
  };
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns: [upward, mailboxWords] }] } };
}

export default defineConfig(
  { ignores: ['build', 'dist', 'lib/native/protocol.ts'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['test/projects/runners/javascript/modern*', 'test/docs/*.js'], languageOptions: { sourceType: 'module' } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['**/*.ts', '**/*.mts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      // The source is annotated, and enums come out of typed arrays.
      '@typescript-eslint/no-unnecessary-type-annotations': 'off',
      '@typescript-eslint/no-unsafe-enum-assignment': 'off',
      '@typescript-eslint/no-unnecessary-type-assertion': 'off',
    },
  },
  // A folder that is not in LAYERS may import no other.
  importsOf('lib/**', []),
  LAYERS.map((folder, index) => importsOf(`lib/${folder}/**`, LAYERS.slice(0, index))),
  // Their types come from packages that only their tests install.
  { files: ['test/projects/**', 'test/docs/**'], extends: [typescript.configs.disableTypeChecked] },
);
