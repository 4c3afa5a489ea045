import type { Sql } from '../../platform/db.ts';
import {
  isReservedPath,
  pathKey,
  propertiesOf,
  type Service,
  type ServiceRow,
  toService,
} from '../v1/services.ts';
import { counting, naming } from './check-wording.ts';

async function serviceChecks(sql: Sql): Promise<string[]> {
  // Every column, because ours may not be there yet.
  const rows = await sql<ServiceRow[]>`select * from services order by date_created, id`;
  const services = rows.flatMap((row) => toService(row) ?? []);
  const stored = new Map(rows.map((row) => [row.id, propertiesOf(row)]));
  const those = (test: (service: Service, at: number) => unknown): string[] =>
    services.filter(test).map(({ id }) => id);
  return [
    ...naming(
      'Services that now need credentials; set authentication_required to false to keep one open',
      those(({ authenticationRequired }) => authenticationRequired === undefined),
    ),
    ...naming(
      'Open services, whose callers now reach only the linked collections',
      those(({ authenticationRequired, type }) => authenticationRequired === false && type !== 'discovery'),
    ),
    ...naming(
      'Services of an unknown type, which are not served',
      rows.filter((row) => !toService(row)).map(({ id }) => id),
    ),
    ...naming(
      'Services on a path that the server keeps for itself, which are not served',
      those(({ address }) => isReservedPath(address)),
    ),
    ...naming(
      'Services on the same path as an earlier one',
      those(({ address }, at) =>
        services.slice(0, at).some((other) => pathKey(other.address) === pathKey(address)),
      ),
    ),
    ...naming(
      'Poll services whose max_result_count now limits the blocks in a part, where it limited only the reported count',
      those(({ id, type, partSize }) => {
        const { max_result_size } = stored.get(id) ?? {};
        return type === 'poll' && partSize !== undefined && partSize !== Number(max_result_size);
      }),
    ),
    ...naming(
      'Inboxes whose destination_collections was ignored and now limits them',
      those(({ type, destinationCollections }) => type === 'inbox' && destinationCollections.length > 0),
    ),
    ...naming(
      'Inboxes where a TAXII 1.0 message now reaches only the collections that its sender may modify',
      those(({ type, authenticationRequired }) => type === 'inbox' && authenticationRequired !== false),
    ),
  ];
}

async function contentChecks(sql: Sql): Promise<string[]> {
  const collections = await sql<{ name: string; available: boolean | null; selective: boolean }[]>`
    select name, available, accept_all_content is not true as selective from data_collections order by name`;
  const [{ unlabelled }] = await sql<[{ unlabelled: number }]>`
    select count(*) as unlabelled from content_blocks where timestamp_label is null`;
  return [
    ...naming(
      'Unavailable collections, which are now hidden and refuse pushes as well as polls',
      collections.filter(({ available }) => available === false).map(({ name }) => name),
    ),
    ...naming(
      'Collections that now refuse a whole message with unsupported content, where such blocks were dropped silently',
      collections.filter(({ selective }) => selective).map(({ name }) => name),
    ),
    ...counting(
      'Content blocks with NULL for timestamp_label, which a poll with a time range may leave out',
      unlabelled,
    ),
  ];
}

export async function taxii1Checks(sql: Sql): Promise<string[]> {
  return [...(await serviceChecks(sql)), ...(await contentChecks(sql))];
}
