import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Description, type Schema, schemaName, variantsOf } from './description.ts';

interface SchemaProps {
  schema: Schema;
  named: Description['named'];
}

function typeOf(schema: Schema): string {
  const choices = schema.enum?.map(String) ?? (schema.anyOf ?? schema.oneOf)?.map(typeOf);
  if (choices) return [...new Set(choices)].join(' | ');
  if (schema.const !== undefined) return String(schema.const);
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schemaName(schema) ?? schema.format ?? [schema.type ?? 'any'].flat().join(' | ');
}

function notesOn({ schema, named }: SchemaProps): string {
  const all: Schema = Object.assign({}, ...variantsOf(schema, named), schema);
  const notes = [
    all.description,
    all.default !== undefined && `Default ${JSON.stringify(all.default)}`,
    all.minimum !== undefined && `At least ${all.minimum}`,
    all.maximum !== undefined && `At most ${all.maximum}`,
    all.maxLength && `Up to ${all.maxLength} characters`,
    all.maxItems && `Up to ${all.maxItems} items`,
  ];
  return notes.filter(Boolean).join(' · ');
}

function objectsIn({ schema, named }: SchemaProps): Schema[] {
  return variantsOf(schema, named)
    .flatMap((each) => (each.items ? variantsOf(each.items, named) : each))
    .filter(({ properties }) => properties);
}

function SchemaField({
  name,
  isRequired,
  ...own
}: SchemaProps & { name: string; isRequired?: boolean }): JSX.Element {
  // Drawn only once opened, because a schema can hold itself.
  const [isOpen, setOpen] = useState(false);
  return (
    <li class="reference-field">
      <div>
        <code>{name}</code> {isRequired && <small>required</small>}
      </div>
      <div>
        <code class="muted">{typeOf(own.schema)}</code>
        <p>{notesOn(own)}</p>
      </div>
      {objectsIn(own).length > 0 && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary class="muted">Fields of {name}</summary>
          {isOpen && <SchemaFields {...own} />}
        </details>
      )}
    </li>
  );
}

export function SchemaFields({ schema, named }: SchemaProps): JSX.Element {
  const objects = objectsIn({ schema, named });
  return (
    <>
      {(objects.length === 0 || schema.items) && <code class="muted">{typeOf(schema)}</code>}
      {objects.map(({ properties = {}, required }, at) => (
        <div key={at}>
          {at > 0 && <h3>Or</h3>}
          <ul class="rows">
            {Object.entries(properties).map(([name, field]) => (
              <SchemaField
                key={name}
                name={name}
                schema={field}
                named={named}
                isRequired={required?.includes(name)}
              />
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}
