// What the audit log says of each action, after the name of who did it. `sentence.ts` fills the braces:
//   {asset}     that resource in the path. The first in a wording is otherwise named from the entry's details
//   {findings}  those that the query or body chose
//   {.status}   that detail, and {#items:value} counts it
//   {fields}    the fields that were sent, and {to} the new value if there is only one
// A part in square brackets is left out if anything in it is unknown.

export interface Facts {
  details: Record<string, unknown>;
  /** The path ends in the id of the user who acted. */
  onSelf: boolean;
  /** The id that the path ends in. */
  lastId: string;
}

type Wording = string | ((facts: Facts) => string);

function changed(thing: string): string {
  return `changed [{fields} of ]${thing}[ to {to}]`;
}

function masking(piece: string): Wording {
  return ({ details }) => `${details.unmasked ? 'unmasked' : 'masked'} the secrets in ${piece}`;
}

function sent({ details }: Facts, field: string): boolean {
  return Array.isArray(details.fields) && details.fields.includes(field);
}

function fileWordings(base: string, owner: string): Record<string, Wording> {
  return {
    [`DELETE ${base}/files`]: `deleted[ {.path}] from the files of ${owner}`,
    [`POST ${base}/files/folders`]: `created a folder[, {.path},] in the files of ${owner}`,
    [`POST ${base}/files/upload`]: `uploaded[ {.path}] to the files of ${owner}`,
    [`POST ${base}/files/move`]: `moved[ {.path} to {.new_path}] within the files of ${owner}`,
    [`PUT ${base}/files/write`]: `wrote[ {.path}] to the files of ${owner}`,
    [`POST ${base}/files/reveal`]: `opened the files of ${owner} on the server's desktop`,
  };
}

export const wordings: Record<string, Wording> = {
  'POST /bootstrap': 'set up the server',
  'POST /session': 'signed in',
  'POST /session/code': 'signed in with their second factor',
  'DELETE /session': 'signed out',
  'POST /session/org': 'switched to {org}',
  'POST /account/password': 'changed their password',
  'POST /account/second-factor': 'began to set up a second factor',
  'POST /account/second-factor/confirm': 'switched their second factor on',
  'POST /account/second-factor/recovery-codes': 'replaced their recovery codes',
  'POST /account/second-factor/disable': 'switched their second factor off',
  'parapet reset-second-factor': 'removed the second factor of {user}',
  'POST /single-sign-on/session': 'signed in through the identity provider',
  'POST /single-sign-on/invitation': 'signed in through the identity provider',
  'PUT /account/identity': 'linked their account at the identity provider',
  'DELETE /account/identity': 'unlinked their account at the identity provider',
  'parapet link-identity': 'linked {user}[ to the subject {.subject}] at the identity provider',
  'parapet unlink-identity': 'unlinked {user} from the identity provider',
  'parapet reset-password': 'reset the password of {user}',
  'parapet create-api-key': 'issued {key}[ for {.username}]',
  'POST /api-keys': 'issued {key}[ for {pentests}]',
  'DELETE /api-keys/{key_id}': 'revoked {key}',

  'POST /orgs': 'created {org}',
  'PATCH /orgs/{org_id}': changed('{org}'),
  'DELETE /orgs/{org_id}': 'destroyed {org}',
  'POST /orgs/{org_id}/members': 'added {user}[ as {.role}]',
  'PATCH /orgs/{org_id}/members/{user_id}': (facts) =>
    sent(facts, 'access')
      ? 'gave {user}[ the role {.role} and] access to {.access} engagements'
      : 'changed the role of {user}[ to {.role}]',
  'DELETE /orgs/{org_id}/members/{user_id}': ({ onSelf }) =>
    onSelf ? 'left the organization' : 'removed {user}',
  'POST /orgs/{org_id}/invitations': ({ details }) =>
    `made {invitation}[ to join as {.role}]${details.access === 'assigned' ? ', for assigned engagements only' : ''}`,
  'DELETE /orgs/{org_id}/invitations/{invitation_id}': 'revoked {invitation}',
  'accept an invitation': 'accepted {invitation}[ from {.from}][ and joined as {.role}]',
  'POST /invitations/accept': 'created their account and signed in',
  'POST /invitations/sign-in': 'signed in',
  'POST /session/invitation': 'switched to {org}',
  'PUT /org/rt-instructions': "changed the organization's instructions",
  'DELETE /org/rt-instructions': "reset the organization's instructions",
  'PUT /org/report-template': 'uploaded a report template',
  'DELETE /org/report-template': 'deleted the report template',
  'POST /org/fields': 'defined {field}[ for {.applies_to}s]',
  'PATCH /org/fields/{field_id}': changed('{field}'),
  'DELETE /org/fields/{field_id}': ({ details }) =>
    `deleted {field}${details.discard_values ? ' and its values' : ''}`,
  'POST /org/report-templates': 'added {template}',
  'PUT /org/report-templates/{template_id}': 'replaced the file of {template}',
  'PATCH /org/report-templates/{template_id}': (facts) => {
    if (!sent(facts, 'is_default')) return changed('{template}');
    return `made {template} ${facts.details.is_default ? '' : 'no longer '}the default`;
  },
  'DELETE /org/report-templates/{template_id}': 'deleted {template}',
  'PUT /pentests/{pentest_id}/report/template': ({ details: { template_id, standard } }) =>
    `picked ${template_id ? '{templates}' : `the ${standard ? 'standard' : 'default'} report template`} for {pentest}`,
  'POST /org/intel-links': 'linked {link}',
  'DELETE /org/intel-links/{link_id}': 'unlinked {link}',

  'GET /pentests/{pentest_id}/export': 'exported {pentest}',
  'POST /pentests/import': 'imported {pentest} from an archive',
  'POST /pentests': 'created {pentest}',
  'PATCH /pentests/{pentest_id}': ({ details: { scans_paused, fields } }) => {
    if (String(fields) !== 'scans_paused') return changed('{pentest}');
    return `${scans_paused ? 'paused' : 'resumed'} the scans of {pentest}`;
  },
  // Only its number, because nothing may name the client afterwards.
  'POST /pentests/{pentest_id}/members': 'assigned {users} to {pentest}[ as {.role}]',
  'PATCH /pentests/{pentest_id}/members/{user_id}': 'changed the role of {user} in {pentest}[ to {.role}]',
  'DELETE /pentests/{pentest_id}/members/{user_id}': 'took {user} off {pentest}',
  'DELETE /pentests/{pentest_id}': ({ lastId }) => `destroyed engagement ${Number(lastId)}`,
  'POST /pentests/{pentest_id}/retest': 'opened a retest[, {.code}]',
  'PUT /pentests/{pentest_id}/rt-instructions': 'changed the instructions of {pentest}',
  'DELETE /pentests/{pentest_id}/rt-instructions': 'reset the instructions of {pentest}',
  'POST /pentests/{pentest_id}/phases': 'added {phase}',
  'PATCH /pentests/{pentest_id}/phases/{phase_id}': changed('{phase}'),
  'DELETE /pentests/{pentest_id}/phases/{phase_id}': 'removed {phase}',

  'POST /pentests/{pentest_id}/ip-ranges': 'declared {range}[ as {.scope}]',
  'POST /pentests/{pentest_id}/ip-ranges/apply': 'marked {range} and its addresses[ as {.scope}]',
  'PATCH /pentests/{pentest_id}/ip-ranges/{range_id}': changed('{range}'),
  'DELETE /pentests/{pentest_id}/ip-ranges/{range_id}': 'removed {range}',
  'POST /pentests/{pentest_id}/assets/scope': 'marked {asset}[ as {.scope}]',
  'POST /pentests/{pentest_id}/assets/scope/bulk': ({ details }) =>
    details.values ? 'marked {.values} as {.scope}' : 'marked the scope of {pentest}',
  'POST /pentests/{pentest_id}/scope/list': 'applied a scope list[ of {#items:value}] to {pentest}',

  'POST /pentests/{pentest_id}/assets': 'added {asset}',
  'PATCH /assets/{asset_id}': changed('{asset}'),
  'DELETE /assets/{asset_id}': 'deleted {asset}',
  'DELETE /pentests/{pentest_id}/assets/by-value': 'deleted {asset}',
  'POST /pentests/{pentest_id}/assets/bulk-delete': 'deleted {assets}',
  'POST /assets/{asset_id}/aliases': 'added {alias} to {asset}',
  'DELETE /assets/{asset_id}/aliases/{alias_id}': 'detached {alias} from {asset}',
  'POST /pentests/{pentest_id}/assets/promote': 'promoted an observation to {asset}',
  'POST /assets/{asset_id}/demote': 'demoted {asset} to an observation',
  'POST /pentests/{pentest_id}/observations': 'recorded {observation}',
  'POST /pentests/{pentest_id}/observations/bulk': ({ details }) =>
    `recorded ${details.items ? '{#items:observation}' : 'observations'} in {pentest}`,
  'PATCH /observations/{observation_id}': changed('{observation}'),
  'DELETE /observations/{observation_id}': 'deleted {observation}',
  'POST /assets/{asset_id}/api-endpoints': 'added {endpoint} to {asset}',
  'POST /assets/{asset_id}/api-endpoints/bulk': 'added API endpoints to {asset}',
  'PATCH /api-endpoints/{endpoint_id}': changed('{endpoint}'),
  'DELETE /api-endpoints/{endpoint_id}': 'deleted {endpoint}',
  'PATCH /pentests/{pentest_id}/checks/{check_id}': changed('{check}'),
  'POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk': ({ details: { check_ids, updated } }) =>
    Array.isArray(check_ids) && check_ids.length === updated
      ? 'set {checks} to {.status}'
      : 'set [{.updated} of ]the [{.category} ]checks of {asset}[ to {.status}]',
  'POST /edges': 'added an edge to the graph[ between {nodes}]',
  'DELETE /edges/{edge_id}': 'deleted {edge}[ between {nodes}]',
  ...fileWordings('/pentests/{pentest_id}', '{pentest}'),
  ...fileWordings('/assets/{asset_id}', '{asset}'),

  'POST /pentests/{pentest_id}/scans': 'launched a scan[ of {.targets}][ with {.tool}]',
  'DELETE /pentests/{pentest_id}/scans': 'deleted the finished scans of {pentest}',
  'DELETE /pentests/{pentest_id}/scans/{scan_id}': 'deleted {scan}',
  'POST /pentests/{pentest_id}/scans/{scan_id}/cancel': 'cancelled {scan}',
  'POST /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/skip': 'skipped {task} of {scan}',
  'POST /pentests/{pentest_id}/scan-coverage/mark': ({ details }) =>
    `marked ${details.targets ? '{.targets}' : 'addresses'} as already scanned`,
  'POST /pentests/{pentest_id}/ingest': 'added {import} to {pentest}',
  'POST /pentests/{pentest_id}/nmap': 'added {nmap} to {pentest}',
  'DELETE /pentests/{pentest_id}/imports/{import_id}': 'undid {import}',

  'POST /pentests/{pentest_id}/findings': 'created {finding}',
  'POST /pentests/{pentest_id}/findings/from-library': 'created {finding} from the library',
  'PATCH /findings/{finding_id}': changed('{finding}'),
  'DELETE /findings/{finding_id}': 'deleted {finding}',
  'POST /pentests/{pentest_id}/findings/bulk': (facts) =>
    sent(facts, 'delete') && !fieldsSent(facts).length ? 'deleted {findings}' : changed('{findings}'),
  'POST /findings/{finding_id}/merge': 'merged {findings} into {finding}',
  'POST /findings/{finding_id}/restore': 'brought back {finding}',
  'POST /findings/{finding_id}/revisions/{revision_id}/restore': 'returned {finding} to an earlier version',
  'POST /pentests/{pentest_id}/uploads': 'uploaded evidence[, {.name},] to {pentest}',
  'POST /findings/{finding_id}/attachments': 'attached {attachment} to {finding}',
  'PATCH /findings/{finding_id}/attachments/{attachment_id}':
    'changed the caption of {attachment} in {finding}',
  'DELETE /findings/{finding_id}/attachments/{attachment_id}': 'deleted {attachment} from {finding}',
  'POST /findings/{finding_id}/comments': 'commented on {finding}',
  'DELETE /findings/{finding_id}/comments/{comment_id}': 'deleted {comment} on {finding}',
  'PATCH /findings/{finding_id}/occurrences/{occurrence_id}': changed('{occurrence}'),
  'POST /pentests/{pentest_id}/occurrences/bulk': changed('{occurrences}'),
  'PATCH /findings/{finding_id}/reproduction/printed': masking('the reproduction of {finding}'),
  'PATCH /findings/{finding_id}/occurrences/{occurrence_id}/printed': masking('the evidence at {occurrence}'),
  'PATCH /findings/{finding_id}/attachments/{attachment_id}/printed': masking('{attachment} of {finding}'),
  'POST /proposals/{proposal_id}/accept': 'accepted {proposal}',
  'POST /proposals/{proposal_id}/reject': 'rejected {proposal}',
  'POST /pentests/{pentest_id}/proposals/bulk': ({ details: { decision } }) =>
    `${decision === 'accept' ? 'accepted' : decision ? 'rejected' : 'decided on'} {proposals}`,

  'POST /pentests/{pentest_id}/report/waivers': ({ details }) =>
    `waived ${details.updated === undefined ? 'checks' : '{#updated:check}'} in the report of {pentest}`,
  'DELETE /pentests/{pentest_id}/report/waivers/{waiver_id}': 'withdrew {waiver} in the report of {pentest}',
  'POST /pentests/{pentest_id}/reports': 'issued [version {.version} of ]the report of {pentest}',

  'POST /library': 'added {entry} to the library',
  'PATCH /library/{entry_id}': changed('{entry}'),
  'DELETE /library/{entry_id}': 'deleted {entry} from the library',
  'POST /findings/{finding_id}/library': 'saved {finding} to the library',
};

/** The fields that the request set, without those that only select or explain. */
export function fieldsSent({ details: { fields } }: Pick<Facts, 'details'>): string[] {
  return Array.isArray(fields) ? fields.filter((name) => !/^(seen|reason|delete|\w+_ids)$/.test(name)) : [];
}
