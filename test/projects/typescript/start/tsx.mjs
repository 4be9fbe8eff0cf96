import { register as hookRequire } from 'tsx/cjs/api';
import { register as hookImport } from 'tsx/esm/api';

hookRequire();
hookImport();
await import('../src/main');
