import { beforeAll, beforeEach, expect, vi } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { isRunning, standInTool } from '../../support/stand-in.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';

export const FOUND = nmapReport(nmapHost({ ports: [nmapPort(22)] }));
/** What an interrupted nmap leaves. */
export const FOUND_SO_FAR = FOUND.slice(0, FOUND.indexOf('<runstats>'));

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** A server on which every tool is the stand-in. `calls` gives those of the present test. */
export function useScanServer(scanSettings = {}, options = {}) {
  const tool = standInTool();
  const programs = { nmap: tool.path, masscan: tool.path, naabu: tool.path, subfinder: tool.path };
  const server = useServer({ settings: { scan: { ...programs, ...scanSettings } }, ...options });
  let earlier = 0;
  const calls = () => tool.calls().slice(earlier);

  const fixture = {
    server,
    tool,
    calls,
    owner: undefined,
    /** Waits until the tool has been started this many times. */
    started: (count = 1) => eventually(() => expect(calls()).toHaveLength(count)),
    processesLeft: () =>
      calls()
        .flatMap(({ pid, childPid }) => [pid, childPid])
        .filter((pid) => pid && isRunning(pid)),
    /** A new engagement with 192.0.2.0/24 in scope. */
    async engagement(fields = {}) {
      const { owner } = fixture;
      const { id, path } = await newPentest(owner, fields);
      const range = await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
      return {
        id,
        path,
        range,
        mark: (value, scope) => owner.post(`${path}/assets/scope`, { value, scope }),
        ports: async () =>
          (await owner.get(`${path}/ports`)).items.map(({ host, port }) => `${host}:${port}`),
        async launch(body = {}) {
          const scan = await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1'], ...body });
          const scanPath = `${path}/scans/${scan.id}`;
          const reaches = (expected) =>
            eventually(async () => {
              const present = await owner.get(scanPath);
              expect(present).toMatchObject(typeof expected === 'string' ? { status: expected } : expected);
              return present;
            });
          return { ...scan, path: scanPath, reaches };
        },
      };
    },
  };
  beforeAll(async () => {
    fixture.owner = await setUpOwner(server);
  });
  beforeEach(() => {
    earlier = tool.calls().length;
    tool.behave({});
  });
  return fixture;
}
