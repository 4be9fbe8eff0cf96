// Test runners honour `emitDecoratorMetadata`, and tsx ignores it. So where tsx stands in for one, the
// project's TypeScript compiles the files that have decorators.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type TypeScript from 'typescript';
import { readSource } from '../host/source-files';
import { extensions } from './describe';

const DECORATOR = /(^|[(,{]|\bexport)\s*@[\w$]/m;

function makeCompiler(tsconfig: string): (source: string, file: string) => string {
  const ts = createRequire(tsconfig)('typescript') as typeof TypeScript;
  const config: unknown = ts.readConfigFile(tsconfig, readSource).config;
  const host = { ...ts.sys, readDirectory: () => [] };
  const compilerOptions: TypeScript.CompilerOptions = {
    ...ts.parseJsonConfigFileContent(config, host, dirname(tsconfig)).options,
    module: ts.ModuleKind.CommonJS,
    moduleResolution: undefined,
    verbatimModuleSyntax: false,
    esModuleInterop: true,
    inlineSourceMap: true,
    sourceMap: false,
    sourceRoot: undefined,
    outDir: undefined,
  };
  const replaceImportMeta: TypeScript.TransformerFactory<TypeScript.SourceFile> = (context) => (root) => {
    const { factory } = context;
    const file = root.fileName;
    const fields = Object.entries({ url: pathToFileURL(file).href, filename: file, dirname: dirname(file) });
    const visit = (node: TypeScript.Node): TypeScript.Node =>
      ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword
        ? factory.createObjectLiteralExpression(
            fields.map(([name, value]) => factory.createPropertyAssignment(name, factory.createStringLiteral(value))),
          )
        : ts.visitEachChild(node, visit, context);
    return ts.visitEachChild(root, visit, context);
  };
  return (source, fileName) =>
    ts.transpileModule(source, { fileName, compilerOptions, transformers: { after: [replaceImportMeta] } }).outputText;
}

export function compileDecoratorMetadata(tsconfig: string): void {
  const next = extensions['.ts'];
  let compile: ReturnType<typeof makeCompiler> | undefined;
  extensions['.ts'] = (module, file): unknown => {
    const source = readSource(file);
    if (!DECORATOR.test(source)) return next?.(module, file);
    compile ??= makeCompiler(tsconfig);
    return (module as unknown as { _compile(code: string, file: string): unknown })._compile(
      compile(source, file),
      file,
    );
  };
}
