import { isDeepStrictEqual } from 'node:util';
import type { Details, Shape, Surface } from './shape.ts';

/** Whether a value comes from the user or goes to them. */
type Side = 'takes' | 'gives';

const opposite = (side: Side): Side => (side === 'takes' ? 'gives' : 'takes');
const kindOf = ({ is, fields }: Details) => is ?? (fields ? 'object' : 'call');

function fieldsOf({ fields = {} }: Details) {
  return new Map(
    Object.entries(fields).map(([name, shape]) => [
      name.replace(/\?$/, ''),
      { shape, required: !name.endsWith('?') },
    ]),
  );
}

function* lostValues(old: Details, now: Details, side: Side) {
  if (now.values && !old.values && side === 'takes') yield 'now takes only some values';
  for (const value of old.values ?? [])
    if (now.values && !now.values.includes(value)) yield `lost the value ${JSON.stringify(value)}`;
  if (side === 'gives') return;
  if ((now.min ?? -Infinity) > (old.min ?? -Infinity)) yield `has a higher minimum, ${now.min}`;
  if ((now.max ?? Infinity) < (old.max ?? Infinity)) yield `has a lower maximum, ${now.max}`;
  if (now.format && now.format !== old.format) yield `has another format, ${now.format}`;
}

/** Everything in `current` that would break a user of `recorded`. Additions break nobody. */
export function breaks(recorded: Surface, current: Surface): string[] {
  // A shape may contain itself.
  const entered = new Set<Details>();
  const expand = (shape: Shape, surface: Surface): Details => {
    if (typeof shape !== 'string') return shape;
    return shape.startsWith('#') ? expand(surface[shape], surface) : { is: shape };
  };
  const choicesOf = (shape: Shape, surface: Surface): Details[] => {
    const details = expand(shape, surface);
    return details.or?.flatMap((choice) => choicesOf(choice, surface)) ?? [details];
  };

  function* compareFields(old: Details, now: Details, side: Side, path: string) {
    const [before, after] = [fieldsOf(old), fieldsOf(now)];
    for (const [name, { shape, required }] of before) {
      const field = after.get(name);
      if (!field) yield `${path}.${name} was removed`;
      else if (side === 'gives' && required && !field.required) yield `${path}.${name} may now be absent`;
      else yield* compare(shape, field.shape, side, `${path}.${name}`);
    }
    for (const [name, { required }] of after)
      if (side === 'takes' && required && !before.get(name)?.required)
        yield `${path}.${name} is newly required`;
  }

  function* compareAlike(old: Details, now: Details, side: Side, path: string) {
    if (entered.has(old)) return;
    entered.add(old);
    for (const fault of lostValues(old, now, side)) yield `${path} ${fault}`;
    yield* compareFields(old, now, side, path);
    if (old.of) yield* compare(old.of, now.of ?? 'any', side, `${path}[]`);
    if (old.takes) yield* compare(old.takes, now.takes ?? 'nothing', opposite(side), `${path} takes`);
    if (old.gives) yield* compare(old.gives, now.gives ?? 'nothing', side, `${path} gives`);
    entered.delete(old);
  }

  function* compare(old: Shape, now: Shape, side: Side, path: string): Generator<string> {
    const [before, after] = [choicesOf(old, recorded), choicesOf(now, current)];
    const fallback = expand(old, recorded).default;
    if (fallback !== undefined && !isDeepStrictEqual(fallback, expand(now, current).default))
      yield `${path} has another default`;
    if (side === 'takes' && after.some(({ is }) => is === 'any')) return;
    for (const choice of before) {
      const alike = after.filter((each) => kindOf(each) === kindOf(choice));
      const faults = alike.map((each) => [...compareAlike(choice, each, side, path)]);
      yield* faults.sort((a, b) => a.length - b.length)[0] ?? [`${path} is no longer ${kindOf(choice)}`];
    }
    for (const kind of after.map(kindOf))
      if (side === 'gives' && !before.map(kindOf).includes(kind)) yield `${path} may now be ${kind}`;
  }

  return Object.entries(recorded)
    .filter(([name]) => !name.startsWith('#'))
    .flatMap(([name, shape]) =>
      name in current ? [...compare(shape, current[name], 'gives', name)] : [`${name} was removed`],
    );
}
