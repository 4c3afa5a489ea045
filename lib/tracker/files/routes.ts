import { operation } from '../operations/definition.ts';
import { withEtag } from '../operations/etag.ts';
import { pageOf } from '../operations/lists.ts';
import { readText, stageText, stageUpload } from './content.ts';
import { BYTES_TYPE, fileResponse } from './download.ts';
import { revealFolder } from './reveal.ts';
import {
  anyFolder,
  entrySchema,
  folderQuery,
  MAX_TEXT_BYTES,
  moveInput,
  onePath,
  revealedSchema,
  textFileInput,
  textFileSchema,
  uploadFields,
} from './schemas.ts';
import {
  createFolder,
  deletePath,
  getFile,
  listFolder,
  movePath,
  requireExpected,
  saveFile,
  type Tree,
} from './service.ts';
import { ZIP_TYPE, zipResponse } from './zip.ts';

function treeOf({ pentest, params }: { pentest: { id: number }; params: { asset_id?: number } }): Tree {
  return { pentestId: pentest.id, assetId: params.asset_id ?? null };
}

// The return type is left to inference, because the client's types are read from it.
function operationsUnder(base: '/pentests/{pentest_id}' | '/assets/{asset_id}', owner: string) {
  return [
    operation({
      route: `GET ${base}/files`,
      summary: `List a folder of ${owner}`,
      role: 'viewer',
      query: folderQuery,
      reply: pageOf(entrySchema),
      handle: (call) => listFolder(call.sql, treeOf(call), call.query),
    }),
    operation({
      route: `DELETE ${base}/files`,
      summary: `Delete a file of ${owner}, or a folder with its contents`,
      role: 'member',
      query: onePath,
      handle: (call) => deletePath(call.sql, treeOf(call), call.query.path),
    }),
    operation({
      route: `POST ${base}/files/folders`,
      summary: `Create a folder for ${owner}`,
      role: 'member',
      body: onePath,
      reply: entrySchema,
      status: 201,
      handle: (call) => createFolder(call.sql, treeOf(call), call.body.path),
    }),
    operation({
      route: `POST ${base}/files/move`,
      summary: `Rename or move a file or folder of ${owner}`,
      role: 'member',
      body: moveInput,
      reply: entrySchema,
      dropsFiles: true,
      handle: (call) => movePath(call.sql, treeOf(call), call.body),
    }),
    operation({
      route: `POST ${base}/files/upload`,
      summary: `Upload a file to ${owner}`,
      role: 'member',
      query: uploadFields,
      upload: { fields: uploadFields },
      reply: entrySchema,
      status: 201,
      prepare: (call) => stageUpload(call, call.query),
      handle: (call) => saveFile(call.sql, treeOf(call), call.prepared),
    }),
    operation({
      route: `GET ${base}/files/download`,
      summary: `Download a file of ${owner}`,
      role: 'viewer',
      query: onePath,
      download: BYTES_TYPE,
      handle: async (call) =>
        fileResponse(call.host.files, await getFile(call.sql, treeOf(call), call.query.path)),
    }),
    operation({
      route: `GET ${base}/files/zip`,
      summary: `Download a folder of ${owner} as a zip`,
      role: 'viewer',
      query: anyFolder,
      download: ZIP_TYPE,
      handle: (call) => zipResponse(call.sql, call.host.files, treeOf(call), call.query.path ?? ''),
    }),
    operation({
      route: `GET ${base}/files/read`,
      summary: `Read a text file of ${owner}`,
      role: 'viewer',
      query: onePath,
      reply: textFileSchema,
      async handle(call) {
        const { path } = call.query;
        const file = await getFile(call.sql, treeOf(call), path);
        const text = await readText(call.host.files, file);
        return withEtag(call.replyHeaders, { path, ...text }, { key: file.key });
      },
    }),
    operation({
      route: `PUT ${base}/files/write`,
      summary: `Create or replace a text file of ${owner}`,
      role: 'member',
      body: textFileInput,
      maxBodyBytes: MAX_TEXT_BYTES,
      reply: entrySchema,
      prepare: (call) => stageText(call, call.body),
      async handle(call) {
        const { path, key } = call.prepared;
        await requireExpected(call.sql, treeOf(call), path, call.request);
        return withEtag(call.replyHeaders, await saveFile(call.sql, treeOf(call), call.prepared), { key });
      },
    }),
    operation({
      route: `POST ${base}/files/reveal`,
      summary: `Open a copy of a folder of ${owner} on the server's desktop`,
      role: 'member',
      agents: false,
      whenArchived: true,
      query: anyFolder,
      body: anyFolder,
      reply: revealedSchema,
      prepare: (call) =>
        revealFolder(call.db, call.host, treeOf(call), call.body.path ?? call.query.path ?? ''),
      handle: async ({ prepared }) => prepared,
    }),
  ];
}

export const fileOperations = [
  ...operationsUnder('/pentests/{pentest_id}', 'an engagement'),
  ...operationsUnder('/assets/{asset_id}', 'an asset'),
];
