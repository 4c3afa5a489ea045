// Stands in for any scan tool, or LibreOffice: records how it was called, prints what it was told to, and sends nothing.
const { spawn } = require('node:child_process');
const { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const args = process.argv.slice(2);
if (args.some((arg) => /^--?version$/.test(arg))) {
  console.log('Nmap version 7.93 (stand-in)\nMasscan version 1.3.2 (stand-in)\nCurrent Version: 2.6.1');
  process.exit(0);
}

const {
  echo = '',
  output = '',
  errors = '',
  exitCode = 0,
  hang,
  stubborn,
  hangsAt,
  findsEach,
  waitsFor,
} = JSON.parse(readFileSync(join(__dirname, 'behaviour.json'), 'utf8'));
if (args[0] === '--echo') {
  process.stdout.write(echo);
  process.exit(0);
}

const names = readdirSync('.', { recursive: true }).filter((name) => statSync(name).isFile());
const files = Object.fromEntries(names.map((name) => [name, readFileSync(name, 'utf8')]));
const hangs = hang || (hangsAt && args.some((arg) => arg.startsWith(hangsAt)));
if (stubborn) process.on('SIGINT', () => {});
const childPid = hangs ? spawn('sleep', ['600'], { stdio: 'ignore' }).pid : undefined;

process.stdout.write(findsEach ? output.replaceAll(findsEach, args.at(-1).split('/')[0]) : output);
if (output && args.includes('--convert-to')) writeFileSync('report.pdf', output);
process.stderr.write(errors);
process.exitCode = exitCode;
const call = { args, files, pid: process.pid, childPid, environment: process.env };
appendFileSync(join(__dirname, 'calls.jsonl'), `${JSON.stringify(call)}\n`);
if (hangs) setTimeout(() => {}, 600_000);
if (waitsFor) setInterval(() => existsSync(waitsFor) && process.exit(), 20);
