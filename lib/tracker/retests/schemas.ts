import { z } from 'zod';
import { word } from '../../formats/input/fields.ts';
import { severities } from '../findings/severity.ts';
import { commaList, listQuery, pageOf } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { changeKinds, findingStatuses, retestResults } from '../vocabularies.ts';

export const diffQuery = listQuery.extend({
  against: idOf('pentest')
    .optional()
    .describe('The earlier engagement. The default is the one that this retests'),
  change: commaList(word(changeKinds)).describe('The default is all but unchanged'),
});
export type DiffQuery = z.output<typeof diffQuery>;

const change = z.enum(changeKinds);
export type ChangeKind = z.output<typeof change>;

const hostChangeSchema = z.object({ change, host: z.string(), asset_id: z.int().nullable() });
export type HostChange = z.output<typeof hostChangeSchema>;

const portSideSchema = z.object({
  state: z.string(),
  service: z.string().nullable(),
  product: z.string().nullable(),
  version: z.string().nullable(),
});
export type PortSide = z.output<typeof portSideSchema>;

const portChangeSchema = z.object({
  change,
  host: z.string(),
  port: z.int(),
  protocol: z.string(),
  before: portSideSchema.nullable(),
  after: portSideSchema.nullable(),
});
export type PortChange = z.output<typeof portChangeSchema>;

const findingSideSchema = z.object({
  id: z.int(),
  severity: z.enum(severities),
  status: z.enum(findingStatuses),
});

const findingChangeSchema = z.object({
  change,
  ref: z.string(),
  title: z.string(),
  severity: z.enum(severities),
  retest_result: z.enum(retestResults).nullable(),
  before: findingSideSchema.nullable(),
  after: findingSideSchema.nullable(),
});
export type FindingChange = z.output<typeof findingChangeSchema>;

const countsSchema = z.record(change, z.int());
export type ChangeCounts = z.output<typeof countsSchema>;

export const diffSchema = z
  .object({
    against: z.object({ id: z.int(), code: z.string(), name: z.string() }),
    limited: z
      .boolean()
      .describe(
        'The caller may not see the original, so only the findings that the retest holds are compared',
      ),
    counts: z.object({ hosts: countsSchema, ports: countsSchema, findings: countsSchema }),
    hosts: pageOf(hostChangeSchema),
    ports: pageOf(portChangeSchema),
    findings: pageOf(findingChangeSchema),
  })
  .meta({ id: 'Diff' });
export type Diff = z.output<typeof diffSchema>;
