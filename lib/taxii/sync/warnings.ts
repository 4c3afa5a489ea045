import { quote } from '../../core/refusal.ts';
import type { SyncFile } from './file.ts';
import { keysOf } from './service-rows.ts';
import type { State } from './state.ts';

function naming(names: (string | null)[], warning: string): string[] {
  return names.length === 0 ? [] : [`${warning}: ${names.map((name) => quote(name ?? '')).join(', ')}`];
}

/** Where OpenTAXII would have done something else with its own file. */
function openTaxiiWarnings(file: SyncFile, { absent }: State): string[] {
  const unstated = file.services.filter((entry) => keysOf(entry).authentication_required === undefined);
  const available = absent.collections.filter((collection) => collection.available);
  return [
    ...naming(
      unstated.map(({ id }) => id),
      'Unlike in OpenTAXII, these services need credentials unless authentication_required is false',
    ),
    ...naming(
      file.prune_services === undefined ? absent.services.map(({ id }) => id) : [],
      'These services are not in the file, and stay unless prune_services is true',
    ),
    ...naming(
      file.collections_not_in_config === undefined ? available.map(({ name }) => name) : [],
      'These collections are not in the file, and stay available unless collections_not_in_config is set',
    ),
  ];
}

function unlinkedDestinations(file: SyncFile, state: State): string[] {
  const links = new Map([
    ...state.collections.map(({ name, serviceIds }) => [name, serviceIds] as const),
    ...file.collections.map(({ name, service_ids }) => [name, service_ids] as const),
  ]);
  return file.services.flatMap((entry) =>
    naming(
      keysOf(entry).destination_collections?.filter((name) => !links.get(name)?.includes(entry.id)) ?? [],
      `The inbox ${quote(entry.id)} cannot reach these destinations until their service_ids list it`,
    ),
  );
}

export function findWarnings(file: SyncFile, state: State): string[] {
  return [
    ...(file.isOpenTaxii ? openTaxiiWarnings(file, state) : []),
    ...unlinkedDestinations(file, state),
    ...naming(
      file.prune_accounts === undefined ? state.absent.accounts.map(({ username }) => username) : [],
      'These accounts are not in the file, and stay unless prune_accounts is true',
    ),
  ];
}
