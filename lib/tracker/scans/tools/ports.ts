import { quote, Refusal } from '../../../core/refusal.ts';

const MAX_PORT = 65535;

/** The ports that `discovery` profiles probe. */
export const PROBE_PORTS = '22,80,443,445,3389,8080';

/** One list for every tool, and our own, so that no tool ever chooses a port by itself. */
export const COMMON_PORTS = [
  '21-23,25,53,79-81,88,110-111,113,119,135,139,143,179,389,443-445,464-465,502,512-515,548,554,587,593,623',
  '631,636,873,902,990,993,995,1080,1099,1433,1521,1723,1883,2049,2121,2181,2222,2375-2376,2379,3000,3128',
  '3268-3269,3306,3389,3690,4369,4443,4848,5000-5001,5060-5061,5222,5432,5601,5672,5800,5900-5901,5984-5986',
  '6000,6379,6443,7001,8000-8001,8008-8009,8080-8081,8088-8089,8161,8200,8443,8500,8834,8883,8888,9000-9001',
  '9042,9090,9092,9200,9300,9389,9418,9443,10000,10250,11211,15672,27017,50000,61616',
].join(',');

export const USUAL_PORTS = `1-1024,${COMMON_PORTS}`;
export const ALL_PORTS = `1-${MAX_PORT}`;
export const COMMON_UDP_PORTS = '53,69,111,123,137,161,500,623,1434,1900,2049,4500,5060,5353,11211';

function parseSpan(text: string): [first: number, last: number] {
  const [, from, to = from] = /^(\d{1,5})(?:\s*[-–]\s*(\d{1,5}))?$/.exec(text) ?? [];
  const [first, last] = [Number(from), Number(to)];
  if (first >= 1 && first <= last && last <= MAX_PORT) return [first, last];
  throw new Refusal(
    'invalid',
    `${quote(text)} is not a port from 1 to ${MAX_PORT}, or a range such as 80-90`,
  );
}

/** Reads `22,80,8000-8100` into ascending numbers, each once. */
export function parsePorts(text: string): number[] {
  const spans = text.split(',').map((part) => parseSpan(part.trim()));
  const ports: number[] = [];
  for (const [first, last] of spans.sort((a, b) => a[0] - b[0])) {
    for (let port = Math.max(first, (ports.at(-1) ?? 0) + 1); port <= last; port++) ports.push(port);
  }
  return ports;
}

/** The shortest spelling of ascending ports. */
export function portsText(ports: readonly number[]): string {
  const spans: string[] = [];
  let first: number | undefined;
  for (const [index, port] of ports.entries()) {
    first ??= port;
    if (ports[index + 1] === port + 1) continue;
    spans.push(first === port ? `${port}` : `${first}-${port}`);
    first = undefined;
  }
  return spans.join(',');
}
