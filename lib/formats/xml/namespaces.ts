import { quote } from '../../core/refusal.ts';
import { unescapeAttribute } from './characters.ts';
import { type Token, XmlScanner } from './scanner.ts';

const XML_NAMESPACE = 'http://www.w3.org/XML/1998/namespace';
const XMLNS_NAMESPACE = 'http://www.w3.org/2000/xmlns/';
const PREFIXED_NAME = /^([^:]+):([^:\d.-][^:]*)$/;

export interface ResolvedName {
  namespace: string;
  name: string;
}

function splitName(written: string, tag: XmlScanner): [prefix: string, name: string] {
  if (!written.includes(':')) return ['', written];
  const [, prefix, name] = PREFIXED_NAME.exec(written) ?? [];
  if (!prefix || !name) throw tag.refusal(`${quote(written)} is not of the form prefix:name`);
  return [prefix, name];
}

function isBindable(prefix: string, namespace: string): boolean {
  if (prefix === 'xmlns' || namespace === XMLNS_NAMESPACE) return false;
  return (prefix === 'xml') === (namespace === XML_NAMESPACE) && (prefix === '' || namespace !== '');
}

/** The namespace declarations in force inside an element. The default namespace has the prefix ''. */
export class NamespaceScope {
  readonly #declared: ReadonlyMap<string, string>;
  readonly #outer: NamespaceScope | undefined;

  constructor(declared: ReadonlyMap<string, string> = new Map(), outer?: NamespaceScope) {
    this.#declared = declared;
    this.#outer = outer;
  }

  /** Namespaces by prefix. */
  declarations(): Map<string, string> {
    const all = this.#outer?.declarations() ?? new Map<string, string>();
    for (const [prefix, namespace] of this.#declared) all.set(prefix, namespace);
    return all;
  }

  /** The scope inside the start tag that the scanner is on, whose attributes' prefixes it checks. */
  enter(tag: XmlScanner): NamespaceScope {
    const declared = new Map<string, string>();
    const prefixed: string[] = [];
    for (const [written, value] of tag.attributes) {
      const [prefix, name] = splitName(written, tag);
      if (written === 'xmlns' || prefix === 'xmlns') declared.set(prefix && name, unescapeAttribute(value));
      else if (prefix) prefixed.push(written);
    }
    for (const [prefix, namespace] of declared) {
      if (!isBindable(prefix, namespace))
        throw tag.refusal(`the prefix ${quote(prefix)} cannot stand for ${quote(namespace)}`);
    }
    const scope = declared.size > 0 ? new NamespaceScope(declared, this) : this;
    scope.#checkDistinct(prefixed, tag);
    return scope;
  }

  resolve(written: string, tag: XmlScanner): ResolvedName {
    const [prefix, name] = splitName(written, tag);
    const namespace = prefix === 'xml' ? XML_NAMESPACE : this.#lookUp(prefix);
    if (prefix && !namespace) throw tag.refusal(`the namespace prefix ${quote(prefix)} is not declared`);
    return { namespace, name };
  }

  #lookUp(prefix: string): string {
    return this.#declared.get(prefix) ?? (this.#outer ? this.#outer.#lookUp(prefix) : '');
  }

  #checkDistinct(attributes: string[], tag: XmlScanner): void {
    const namesByNamespace = new Map<string, Set<string>>();
    for (const written of attributes) {
      const { namespace, name } = this.resolve(written, tag);
      const names = namesByNamespace.get(namespace) ?? new Set();
      if (names.has(name))
        throw tag.refusal(`the attribute ${quote(written)} is repeated under another prefix`);
      namesByNamespace.set(namespace, names.add(name));
    }
  }
}

/** A scanner that also checks and resolves namespace prefixes. */
export class NamespaceScanner extends XmlScanner {
  readonly #outerScopes: NamespaceScope[] = [];
  scope = new NamespaceScope();
  /** Of the latest start tag. */
  resolvedName: ResolvedName | undefined;

  override next(): Token {
    const token = super.next();
    if (token === 'close') this.scope = this.#outerScopes.pop() ?? this.scope;
    if (token === 'open') {
      this.#outerScopes.push(this.scope);
      this.scope = this.scope.enter(this);
      this.resolvedName = this.scope.resolve(this.name, this);
    }
    return token;
  }
}
