import type { Migration } from '../../db/migrate.ts';

export const executiveSummary: Migration = {
  name: "an engagement's executive summary",
  apply: (sql) => sql`alter table tracker_pentests add column executive_summary text`.simple(),
};
