import { z } from 'zod';
import { word } from '../../../formats/input/fields.ts';
import { valueInput } from '../../assets/schemas.ts';
import { assetKinds, scopes } from '../../vocabularies.ts';

export const scopeCheckQuery = z.strictObject({
  value: valueInput.describe('An address, range, name, URL, `host:port` or app'),
  kind: word(assetKinds).optional().describe('Inferred when absent'),
});
export type ScopeCheckQuery = z.output<typeof scopeCheckQuery>;

export const verdictSchema = z
  .object({
    value: z.string(),
    allowed: z
      .boolean()
      .describe('Whether the engagement lets all of it be tested, apart from `excluded_ports`'),
    scope: z.enum(scopes).describe('For a range, `out_of_scope` if any of it is'),
    reason: z.string(),
    excluded_ports: z.array(z.int()).describe("The engagement's, and those of excluded sites on this host"),
    notes: z
      .array(z.string())
      .describe("What else to keep away from, and what would stop the server's own scans"),
  })
  .meta({ id: 'ScopeVerdict' });
export type Verdict = z.output<typeof verdictSchema>;

export const targetListsSchema = z.object({
  targets: z.array(z.string()).describe('The addresses, blocks and names that may be scanned'),
  exclusions: z
    .array(z.string())
    .describe('The addresses and blocks that a scan of `targets` must not reach'),
  excluded_ports: z.array(z.int()),
  limited: z
    .array(z.object({ targets: z.array(z.string()), excluded_ports: z.array(z.int()) }))
    .describe(
      'Addresses with an excluded site. They are among `exclusions`, and may be scanned without these ports',
    ),
  kept_out: z
    .array(z.string())
    .describe('Sentences on what excluded names, aliases and sites keep out of the scope'),
  warnings: z
    .array(z.string())
    .describe('Sentences on excluded names that may keep out less than they should'),
  notes: z
    .array(z.string())
    .describe('A sentence if the dates, hours, status or a pause forbid scanning now'),
});
export type TargetLists = Omit<z.output<typeof targetListsSchema>, 'notes'>;
