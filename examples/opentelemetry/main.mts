// Two requests at once, each one trace across threads: node --import tsx examples/opentelemetry/main.mts
import { isMain, spawn, task } from 'green-arena';
import { createHash } from 'node:crypto';
import { inSpan } from './traced.mjs';

const digest = task(import.meta, async (word: string) =>
  inSpan(`digest ${word}`, () => createHash('sha256').update(word).digest('hex')),
);

const digestAll = task(import.meta, async (text: string) =>
  inSpan(`split ${text}`, () => Promise.all(text.split(' ').map((word) => spawn(digest, word)))),
);

if (isMain()) {
  await Promise.all(['a b', 'c d'].map((text) => inSpan(`request ${text}`, () => spawn(digestAll, text))));
}
