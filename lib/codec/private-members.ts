// Finds private members in the source of a class. Nothing else in the language shows them.

/** A slash after one of these begins a pattern, and after anything else divides. */
const BEFORE_PATTERN = /(?:[(,=:[!&|?{};+\-*%<>~^]|\b(?:return|typeof|case|of|in|else|yield|await))$/;
const TOKEN = /\s+|\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|#?[\p{ID_Continue}$]+|[^]/uy;
const PATTERN = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//y;
/** From a backquote, or the end of a substitution, to the next. */
const TEMPLATE_TEXT = /[`}](?:\\[^]|\$(?!\{)|[^`\\$])*(?:`|\$\{)/y;
const LITERAL = '0';

/** Its words and signs, with no comments, and LITERAL for each piece of text. A substitution counts as a block. */
function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  /** For each open brace, whether it is a substitution's. */
  const braces: boolean[] = [];
  let at = 0;
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(source)?.[0];
  };
  while (at < source.length) {
    let text = match(TOKEN) as string;
    if (text === '`' || (text === '}' && braces.pop())) {
      if (text === '}') tokens.push('}');
      text = match(TEMPLATE_TEXT) ?? text;
      tokens.push(text.endsWith('`') ? LITERAL : '{');
      if (!text.endsWith('`')) braces.push(true);
    } else if (text === '/' && BEFORE_PATTERN.test(tokens.at(-1) ?? '')) {
      text = match(PATTERN) ?? text;
      tokens.push(LITERAL);
    } else if (!/^(\s|\/[/*])/.test(text)) {
      if (text === '{') braces.push(false);
      tokens.push(/^["']/.test(text) ? LITERAL : text);
    }
    at += text.length;
  }
  return tokens;
}

/** What compilers make of a private field for older runtimes, and what people write in its place. */
const COMPILED_FIELD = /(?:\. set|private\w*(?:add|init|initspec)(?: \))?) \( this ,/i;
const COMPILED_METHOD = /(?:_instances \. add|private_?method_?init\w*(?: \))?) \( this [,)]/i;

export interface PrivateMembers {
  /** Its instances have state that no copy sees. */
  fields: boolean;
  /** Its methods work only on objects that its constructor has made. */
  methods: boolean;
}

export function findPrivateMembers(source: string): PrivateMembers {
  const tokens = /#|\bthis\s*[,)]/.test(source) ? tokensOf(source) : [];
  const code = tokens.join(' ');
  const methods = COMPILED_METHOD.test(code);
  const found = { fields: COMPILED_FIELD.test(code), methods };
  let depth = 0;
  tokens.forEach((token, i) => {
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (depth !== 1 || !token.startsWith('#') || tokens[i - 1] === '.' || tokens[i + 1] === 'in') return;
    let first = i - 1;
    while (['get', 'set', 'async', 'accessor', '*'].includes(tokens[first])) first--;
    if (tokens[first] !== 'static') found[tokens[i + 1] === '(' ? 'methods' : 'fields'] = true;
  });
  return found;
}
