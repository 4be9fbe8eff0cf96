import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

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
  // Their types come from packages that only their tests install.
  { files: ['test/projects/**', 'test/docs/**'], extends: [typescript.configs.disableTypeChecked] },
);
