// Stands in for any scan tool: records how it was called, prints what it was told to, and sends nothing.
const { spawn } = require('node:child_process');
const { appendFileSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const args = process.argv.slice(2);
if (args.some((arg) => /^--?version$/.test(arg))) {
  console.log('Nmap version 7.93 (stand-in)\nMasscan version 1.3.2 (stand-in)\nCurrent Version: 2.6.1');
  process.exit(0);
}

const {
  output = '',
  errors = '',
  exitCode = 0,
  hang,
  stubborn,
} = JSON.parse(readFileSync(join(__dirname, 'behaviour.json'), 'utf8'));
const files = Object.fromEntries(readdirSync('.').map((name) => [name, readFileSync(name, 'utf8')]));
if (stubborn) process.on('SIGINT', () => {});
const childPid = hang ? spawn('sleep', ['600'], { stdio: 'ignore' }).pid : undefined;

const destination = args.find((_, at) => /^-o[XLJD]?$/.test(args[at - 1] ?? '') && /^[^-]/.test(args[at]));
if (destination) writeFileSync(destination, output);
else process.stdout.write(output);
process.stderr.write(errors);
process.exitCode = exitCode;
const call = { args, files, pid: process.pid, childPid, environment: process.env };
appendFileSync(join(__dirname, 'calls.jsonl'), `${JSON.stringify(call)}\n`);
if (hang) setTimeout(() => {}, 600_000);
