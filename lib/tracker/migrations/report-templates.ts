import type { Migration } from '../../db/migrate.ts';

export const reportTemplates: Migration = {
  name: 'report templates',
  apply: (sql) =>
    sql`
    create table tracker_report_templates (
      org_id bigint primary key references tracker_orgs on delete cascade,
      name text not null,
      size bigint not null,
      placeholders text[] not null,
      file_key text not null,
      uploaded_at timestamptz not null default now()
    );
    create trigger follow_file_key after insert or delete or update of file_key on tracker_report_templates
      for each row execute function tracker_follow_file_key()`.simple(),
};
