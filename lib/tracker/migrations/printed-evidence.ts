import type { Migration } from '../../db/migrate.ts';

export const printedEvidence: Migration = {
  name: 'how evidence is printed',
  apply: (sql) =>
    sql`
    -- A person unmasks the text that they read. Its digest is kept, so other text in its place is masked again.
    alter table tracker_occurrences
      add column unmasked_md5 text,
      -- "excerpt", "whole" or "none". Null gives an excerpt for a finding's first few places.
      add column print_evidence text;
    -- Every revision looks for these.
    create index on tracker_occurrences (finding_id) where unmasked_md5 is not null;
    alter table tracker_findings add column unmasked_reproduction_md5 text;
    alter table tracker_attachments add column unmasked boolean not null default false`.simple(),
};
