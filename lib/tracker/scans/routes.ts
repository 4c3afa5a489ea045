import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { outputResponse } from '../files/scan-outputs.ts';
import { operation } from '../operations/definition.ts';
import { listQuery, pageOf } from '../operations/lists.ts';
import { cancelScan, deleteFinishedScans, deleteScan, skipTask } from './control.ts';
import { listTools, probeTool } from './installed-tools.ts';
import { queueScan, resolveLaunch } from './launch.ts';
import { getScan, listScans, outputName } from './queries.ts';
import { launchInput, scanQuery, scanSchema, scanSummarySchema, scanToolSchema } from './schemas.ts';

export const scanOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/scan-tools',
    summary: 'List the scan tools, their profiles and whether they are installed',
    role: 'viewer',
    query: listQuery,
    reply: pageOf(scanToolSchema),
    handle: async ({ host, query: { page, page_size } }) => {
      const all = await listTools(host);
      const items = all.slice((page - 1) * page_size, page * page_size);
      return { items, total: all.length, page, page_size };
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scans',
    summary: 'List scans with their progress',
    role: 'viewer',
    query: scanQuery,
    reply: pageOf(scanSummarySchema),
    handle: ({ sql, pentest, query }) => listScans(sql, pentest, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/scans',
    summary: 'Launch a scan of in-scope targets',
    role: 'member',
    body: launchInput,
    reply: scanSchema,
    status: 201,
    prepare: ({ host, body }) => probeTool(host, body.tool),
    handle: async ({ sql, host, caller, pentest, body, prepared }) => {
      const launch = await resolveLaunch(sql, host.settings, pentest, body);
      if (prepared.error) throw new Refusal('invalid', prepared.error);
      // The audit entry is made from the body, and must show what is really scanned.
      Object.assign(body, { profile: launch.profile, targets: launch.targets });
      const id = await queueScan(sql, pentest.id, caller.user.username, launch);
      host.onScanLaunch?.();
      return getScan(sql, pentest, id);
    },
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/scans',
    summary: 'Delete the finished scans',
    role: 'member',
    reply: z.object({ deleted: z.int() }),
    handle: ({ sql, pentest }) => deleteFinishedScans(sql, pentest.id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scans/{scan_id}',
    summary: 'Get a scan with its tasks',
    role: 'viewer',
    reply: scanSchema,
    handle: ({ sql, pentest, params }) => getScan(sql, pentest, params.scan_id),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/scans/{scan_id}',
    summary: 'Delete a finished scan and its raw output',
    role: 'member',
    handle: ({ sql, params }) => deleteScan(sql, params.scan_id),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/scans/{scan_id}/cancel',
    summary: 'Cancel a scan, keeping what it has found',
    role: 'member',
    reply: scanSchema,
    handle: async ({ sql, pentest, params }) => {
      await cancelScan(sql, params.scan_id);
      return getScan(sql, pentest, params.scan_id);
    },
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/skip',
    summary: 'Skip one target of a scan',
    role: 'member',
    reply: scanSchema,
    handle: async ({ sql, pentest, params }) => {
      await skipTask(sql, params.task_id);
      return getScan(sql, pentest, params.scan_id);
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/output',
    summary: "Download the raw output of a task's tool",
    role: 'viewer',
    download: 'text/plain',
    handle: async ({ sql, host, params }) =>
      outputResponse(sql, host.files, params.task_id, {
        name: await outputName(sql, params.task_id),
        contentType: 'text/plain; charset=utf-8',
      }),
  }),
];
