import 'green-arena';
import { tmpdir } from 'node:os';

process.chdir(tmpdir());
await import('../src/main');
