import { join } from 'node:path';
import { API, SignatureKind, SymbolFlags, TypeFlags } from '@typescript/native/sync';
import { projectRoot } from '../../support/paths.ts';
import { compact, fieldName, type Shape, type Surface } from './shape.ts';

/** Types whose values users write or implement. They receive the values of all others. */
const SUPPLIED =
  /(Options|Input|Choice|Store|Opener|Hasher|Runner)$|^(Compressor|Connection|Credentials|Logger|Metric|ToolResult)$/;
/** Made of the schemas that the settings and OpenAPI records hold, or of a dependency's types. */
const RECORDED_ELSEWHERE = /^(Settings|SettingsInput|TrackerRoute|\w+Of|App|Db|driverOptions)$/;
const MAX_DEPTH = 8;

const isOurs = (symbol) => symbol?.declarations.some(({ path }) => !String(path).includes('/node_modules/'));

function describeWith(checker, namesByType: Map<unknown, string>) {
  function shapeOfCall(signature, depth: number): Shape {
    const parameters = signature.getParameters().map((parameter, at) => {
      const { questionToken, initializer, dotDotDotToken } = parameter.declarations[0].resolve();
      const required = !(questionToken || initializer || dotDotDotToken);
      return [
        fieldName(`${at + 1}`, required),
        shapeOf(checker.getTypeOfSymbol(parameter), depth, !required),
      ];
    });
    return {
      takes: { fields: Object.fromEntries(parameters) },
      gives: shapeOf(signature.getReturnType(), depth),
    };
  }

  function shapeOfFields(type, depth: number): Shape {
    const fields = checker
      .getPropertiesOfType(type)
      .filter((field) => !field.name.includes('#') && (isOurs(field) || field.declarations.length === 0))
      .map((field) => {
        const optional = Boolean(field.flags & SymbolFlags.Optional);
        return [fieldName(field.name, !optional), shapeOf(checker.getTypeOfSymbol(field), depth, optional)];
      });
    const [index] = checker.getIndexInfosOfType(type);
    return compact({ fields: Object.fromEntries(fields), of: index && shapeOf(index.valueType, depth) });
  }

  function shapeOf(type, outer: number, optional = false): Shape {
    const depth = outer + 1;
    if (outer > 0 && namesByType.has(type)) return namesByType.get(type) as string;
    if (type.flags & (TypeFlags.Boolean | TypeFlags.BooleanLiteral)) return 'boolean';
    if (type.isUnionType()) {
      const members = type.getTypes().filter(({ flags }) => !(optional && flags & TypeFlags.Undefined));
      const values = members.filter(
        ({ flags }) => flags & (TypeFlags.StringLiteral | TypeFlags.NumberLiteral),
      );
      const others = members
        .filter((member) => !values.includes(member))
        .map((member) => shapeOf(member, depth));
      const or = [...new Set(others)];
      if (values.length > 0)
        or.push({ is: typeof values[0].value, values: values.map(({ value }) => value) });
      return or.length === 1 ? or[0] : { or };
    }
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection)))
      return type.flags & TypeFlags.Instantiable ? 'generic' : checker.typeToString(type);
    if (depth > MAX_DEPTH) return 'object';
    const symbol = type.getSymbol();
    if (symbol && !isOurs(symbol) && symbol.name !== '__type') {
      const [inner] = /^(Array|Promise|ReadableStream)$/.test(symbol.name)
        ? checker.getTypeArguments(type)
        : [];
      return compact({ is: symbol.name, of: inner && shapeOf(inner, depth) });
    }
    const [call] = [SignatureKind.Call, SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(type, kind),
    );
    return call ? shapeOfCall(call, depth) : shapeOfFields(type, depth);
  }
  return (type): Shape => shapeOf(type, 0);
}

/** The values and types that the package exports, as the compiler sees them. */
export function exported(): Surface {
  const api = new API({ cwd: projectRoot });
  try {
    const [{ checker, program }] = api
      .createSnapshot({ openProjects: [join(projectRoot, 'lib/tsconfig.json')] })
      .getProjects();
    const index = checker.getSymbolAtLocation(program.getSourceFile(join(projectRoot, 'lib/index.ts')));
    const symbols = checker
      .getExportsOfModule(index)
      .map((each) => [each.name, each.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each]);
    const types = symbols
      .filter(([, { flags }]) => flags & SymbolFlags.Type)
      .map(([name, symbol]) => [checker.getDeclaredTypeOfSymbol(symbol), name]);
    const values = symbols
      .filter(([, { flags }]) => flags & SymbolFlags.Value)
      .map(([name, symbol]) => [checker.getTypeOfSymbol(symbol), name]);
    const describe = describeWith(checker, new Map(types));
    const entryOf = (type, name: string, side: string) =>
      RECORDED_ELSEWHERE.test(name) ? 'present' : { [side]: describe(type) };
    return Object.fromEntries([
      ...values.map(([type, name]) => [name, entryOf(type, name, 'gives')]),
      ...types.map(([type, name]) => [
        `type ${name}`,
        entryOf(type, name, SUPPLIED.test(name) ? 'takes' : 'gives'),
      ]),
    ]);
  } finally {
    api.close();
  }
}
