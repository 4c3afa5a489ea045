import { quote } from '../../../../core/refusal.ts';
import { fieldError } from '../../ui/failure-text.ts';

/** Reads `515, 9100-9107`, as typed in the field of that `name`. */
export function readPorts(name: string, text: string): number[] {
  const ports = new Set<number>();
  for (const part of text.replace(/\s*[-–]\s*/g, '-').match(/[^\s,;]+/g) ?? []) {
    const [first = 0, last = first] = /^\d+(-\d+)?$/.test(part) ? part.split('-').map(Number) : [];
    if (first < 1 || last < first || last > 65535)
      throw fieldError(
        `${name}:`,
        `${quote(part)} is not a port from 1 to 65535, or a span such as 9100-9107.`,
      );
    for (let port = first; port <= last; port++) ports.add(port);
  }
  return [...ports].sort((a, b) => a - b);
}

export function writePorts(ports: number[]): string {
  const all = new Set(ports);
  const starts = [...all].filter((port) => !all.has(port - 1)).sort((a, b) => a - b);
  const spans = starts.map((first) => {
    let last = first;
    while (all.has(last + 1)) last++;
    return last > first ? `${first}-${last}` : first;
  });
  return spans.join(', ');
}
