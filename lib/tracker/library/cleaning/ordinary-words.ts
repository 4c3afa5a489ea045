import { isCommonInNames } from '../../reports/text/client-names.ts';

/** Write-ups are full of these, so alone they tell nothing, although a client, a host or an engagement is called so. */
const ORDINARY = new Set(
  `about account accounts ad address agency alliance and annual api app application applications apps assessment
  associates association audit auth authority aws azure back backend backup banking base best black blog blue board
  bridge browser build building cache care cdn center centre chain check checkout code college communications connect console
  content cookie council county cyber dashboard database db default department der des design desktop dev development
  device devices directory dmz dns docs domain electric email engineering exchange express ext field files finance
  firewall for form foundation front frontend ftp fund git good government great green help high hospital host hosting
  http https identity index infra infrastructure input institute int internet intranet ios iot it key lan ldap life line
  link linux live local localhost log login mail main management market master message ministry monitor mutual mysql name net
  networks new node of office one page partner password path pay payments penetration pentest people perimeter phishing
  platform point port post printer prod product production products project proxy red redis report request research
  resource resources response retest review root router safe savings scan school search service session share shop site smb smtp
  society source sql ssh ssl sso stage staging storage store support switch system team tech time tls token transport
  university update upload url user users value vpn website white wifi wiki windows wireless with works www`.split(
    /\s+/,
  ),
);
/** Protocols and algorithms, which have digits as the names of machines do. */
const TECHNICAL =
  /^(?:s3|ec2|k8s|log4j|w3c?|(?:sha|md|aes|rc|base|utf|tls|ssl|smb|ssh|ipv|http|html|oauth|saml|pop|win|db|x|v)-?v?(?:[1-9]\d*))$/;

/** `key` is in lower case. */
export function isOrdinary(key: string): boolean {
  return ORDINARY.has(key) || isCommonInNames(key) || TECHNICAL.test(key) || /^\d*$/.test(key);
}
