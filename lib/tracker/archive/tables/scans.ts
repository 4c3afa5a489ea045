import { z } from 'zod';
import { Refusal } from '../../../core/refusal.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { NMAP_FORMATS } from '../../imports/nmap-scans.ts';
import { formatNames } from '../../imports/read/formats.ts';
import { importResultSchema } from '../../imports/schemas.ts';
import { toolIds } from '../../scans/tools/index.ts';
import { scanOptions } from '../../scans/tools/options.ts';
import { addressNumber, looksLikeRange, parseRange } from '../../values/addresses.ts';
import { protocols, stages, taskStatuses } from '../../vocabularies.ts';
import { counter, file, id, instant, label, prose, sha256, size, table } from './definition.ts';

export const scans = table({
  row: z.strictObject({
    id,
    tool: z.enum(toolIds),
    profile: label,
    options: scanOptions,
    cancelled: z.boolean(),
    created_by: label,
    created_at: instant,
  }),
});

export const scan_tasks = table({
  row: z.strictObject({
    id,
    scan_id: id,
    target: label,
    status: z.enum(taskStatuses),
    error: prose.nullable(),
    percent: z.number().min(0).max(100).nullable(),
    command: z.array(prose).nullable(),
    left_out: z.array(prose),
    result: importResultSchema.nullable(),
    output_size: size.nullable(),
    attempts: counter,
    started_at: instant.nullable(),
    finished_at: instant.nullable(),
  }),
  links: { scan_id: 'scans' },
  imported: ({ result }, to) =>
    result?.import_id ? { result: { ...result, import_id: to.trace('imports', result.import_id) } } : {},
});

export const scan_outputs = table({
  row: z.strictObject({ id, task_id: id, file }),
  file: `array['scans', (
      select s.id || '-' || tool || '-' || k.id || '-' || regexp_replace(target, '[^\\w.-]+', '_', 'g')
      from tracker_scan_tasks k join tracker_scans s on s.id = scan_id where k.id = t.task_id), id || '.out']`,
  links: { task_id: 'scan_tasks' },
});

export const imports = table({
  row: z.strictObject({
    id,
    format: z.enum([...formatNames, ...NMAP_FORMATS]),
    name: label.nullable(),
    size,
    sha256,
    file: file.nullable(),
    task_id: id.nullable(),
    result: importResultSchema.omit({ format: true, import_id: true }).nullable(),
    traced: z.boolean(),
    created_by: label,
    created_at: instant,
  }),
  file: `array['imports', id::text, coalesce(name, format)]`,
  links: { task_id: 'scan_tasks' },
});

const address = z.union([z.ipv4(), z.ipv6()]);

export const scan_coverage = table({
  row: z.strictObject({
    import_id: id.nullable(),
    stage: z.enum(stages),
    first_address: address,
    last_address: address,
  }),
  order: 'import_id, stage, first_address, last_address',
  links: { import_id: 'imports' },
  imported({ first_address, last_address }) {
    if (addressNumber(first_address) > addressNumber(last_address))
      throw new Refusal('invalid', 'last_address must not be before first_address');
    return {};
  },
});

const probedTargets = z.array(z.tuple([label, z.number().min(-8e15).max(8e15)]));

export const probes = table({
  row: z.strictObject({
    import_id: id.nullable(),
    kind: z.enum([...protocols, 'answered', 'silent']),
    ports: prose.regex(/^[\d,-]*$/),
    targets: prose,
  }),
  order: 'import_id, kind, md5(ports), md5(targets)',
  links: { import_id: 'imports' },
  imported({ targets }) {
    for (const [target] of parseInput(probedTargets, JSON.parse(targets), 'field'))
      if (looksLikeRange(target)) parseRange(target);
    return {};
  },
});
