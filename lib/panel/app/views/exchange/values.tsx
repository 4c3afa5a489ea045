import type { JSX } from 'preact';
import type { NamedValue } from '../../../../taxii/values/named.ts';
import type { Value } from '../../../../taxii/values/value.ts';
import { plural } from '../../ui/format.ts';
import { Table } from '../../ui/table.tsx';

const MAX_IN_A_ROW = 3;
const MAX_IN_A_TABLE = 100;
const MAX_CHARACTERS_IN_A_ROW = 200;

export const KIND_LABELS: Record<Value['kind'], string> = {
  ip: 'Address',
  domain: 'Domain name',
  url: 'URL',
  email: 'E-mail address',
  sha256: 'SHA-256',
  hash: 'Hash',
};

/** Never a link, since it may lead to malware. Characters that would hide or reorder others are spelled out. */
export function ValueText({ text, max = Infinity }: { text: string; max?: number }): JSX.Element {
  const cut = text.length > max ? `${text.slice(0, max)}…` : text;
  const shown = cut.replace(/[\p{Cc}\p{Cf}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);
  return <code class="exchange-value">{shown}</code>;
}

/** The first few, for a row of a list. */
export function FirstValues({ values }: { values: NamedValue[] }): JSX.Element {
  const texts = [...new Set(values.map(({ text }) => text))];
  return (
    <>
      {texts.slice(0, MAX_IN_A_ROW).map((text) => (
        <div key={text}>
          <ValueText text={text} max={MAX_CHARACTERS_IN_A_ROW} />
        </div>
      ))}
      {texts.length > MAX_IN_A_ROW && (
        <small class="muted">and {plural(texts.length - MAX_IN_A_ROW, 'other')}</small>
      )}
    </>
  );
}

export function ValueTable({ values }: { values: NamedValue[] }): JSX.Element | null {
  if (values.length === 0) return null;
  return (
    <>
      <Table
        label="Values"
        items={values.slice(0, MAX_IN_A_TABLE)}
        columns={[
          { title: 'Value', kind: 'main', cell: ({ text }) => <ValueText text={text} /> },
          { title: 'Kind', cell: ({ kind }) => KIND_LABELS[kind] },
        ]}
      />
      {values.length > MAX_IN_A_TABLE && (
        <small class="muted">and {plural(values.length - MAX_IN_A_TABLE, 'other')}</small>
      )}
    </>
  );
}
