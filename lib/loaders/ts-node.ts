// ts-node emits what only the type checker knows, such as decorator metadata, so no other loader can stand in for it.
import { createRequire } from 'node:module';

export interface TsNode {
  file: string;
  options: Record<string, unknown>;
}

interface Service {
  options: Record<string, unknown>;
  configFilePath: string | undefined;
  enabled(enabled: boolean): void;
}

/** TypeScript numbers its syntax errors below these. */
const TYPE_ERRORS = { first: 2000, count: 18_000 };

const registered = (): Service | undefined =>
  (process as unknown as Record<symbol, Service | undefined>)[Symbol.for('ts-node.register.instance')];

/** `loaded` are the files that this thread has required. */
export function describeTsNode(loaded: string[]): TsNode | undefined {
  const service = registered();
  const file = service && loaded.find((name) => name.endsWith('/ts-node/dist/index.js'));
  if (!file) return undefined;
  // Those that are functions, or hold some, cannot travel.
  return { file, options: { ...service.options, project: service.configFilePath, transformers: undefined } };
}

export function registerTsNode({ file, options }: TsNode): void {
  // One from the command line would report the errors that this one leaves out.
  registered()?.enabled(false);
  // A lane sees only a part of the program, and so may miss global declarations. The calling thread checks the types.
  const ignoreDiagnostics = Array.from({ length: TYPE_ERRORS.count }, (_, i) => TYPE_ERRORS.first + i);
  (createRequire(file)(file) as { register(options: object): void }).register({
    ...options,
    ignoreDiagnostics: [...ignoreDiagnostics, ...((options.ignoreDiagnostics as unknown[] | undefined) ?? [])],
  });
}
