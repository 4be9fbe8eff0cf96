import { fileURLToPath } from 'node:url';

const lib = fileURLToPath(new URL('src/lib', import.meta.url));

export default {
  cacheDir: 'cache',
  resolve: { alias: { '@lib': lib, 'only-the-runner-knows': lib } },
  test: {
    include: ['test/*.{test,vitest}.ts'],
    globals: true,
    coverage: { enabled: true, include: ['src/**'], reporter: ['json-summary'] },
    testTimeout: 90_000,
  },
};
