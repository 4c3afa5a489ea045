import { z } from 'zod';

const countsSchema = z.object({ assets: z.int(), ports: z.int(), observations: z.int(), findings: z.int() });

export const importResultSchema = z
  .object({
    format: z.string(),
    hosts: z.int(),
    created: countsSchema,
    updated: countsSchema,
    warnings: z.array(z.string()),
  })
  .meta({ id: 'ImportResult' });
export type ImportResult = z.output<typeof importResultSchema>;
