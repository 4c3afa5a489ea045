import { z } from 'zod';
import { line, word } from '../../formats/input/fields.ts';
import { rangeSchema } from '../marking/schemas.ts';
import { converted } from '../operations/fields.ts';
import { parseRange, rangeText } from '../values/addresses.ts';
import { stages } from '../vocabularies.ts';

/** In order: an address covered at one stage counts for those before it too. */
export type Stage = (typeof stages)[number];

const MAX_MARKED_TARGETS = 10_000;

const count = rangeSchema.shape.size;

export const funnelSchema = z.object({
  in_scope: count,
  discovery: count,
  alive: count,
  ports: count,
  services: count,
});
export type Funnel = z.output<typeof funnelSchema>;

export const rangeFunnelSchema = funnelSchema.extend({
  ...rangeSchema.pick({ id: true, cidr: true, label: true, scope: true }).shape,
  range_id: z.int(),
});
export type RangeFunnel = z.output<typeof rangeFunnelSchema>;

export const markInput = z.strictObject({
  targets: z
    .array(converted(line(200), (typed) => rangeText(parseRange(typed))))
    .min(1)
    .max(MAX_MARKED_TARGETS),
  stage: word(stages),
});
