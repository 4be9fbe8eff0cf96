// Unpacks Debian or Ubuntu packages into a folder, with no root and no change to the system.
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { capture, run } from './shell.mjs';

export const hasApt = () => capture('apt-get', ['--version']) !== undefined;

export function unpackPackages(names, destination) {
  console.error(`Downloading ${names.join(', ')}`);
  mkdirSync(dirname(destination), { recursive: true });
  const work = mkdtempSync(`${destination}-`);
  try {
    // The system's package lists may be missing or stale, and only root can update them.
    mkdirSync(join(work, 'lists', 'partial'), { recursive: true });
    const apt = [
      ...['-qq', '-o', `Dir::State::Lists=${join(work, 'lists')}`, '-o', `Dir::Cache=${work}`],
      ...['-o', 'Debug::NoLocking=1', '-o', 'APT::Sandbox::User=root'],
    ];
    // One unreachable source fails the update, and need not be the one that has these packages.
    capture('apt-get', [...apt, 'update']);
    run('apt-get', [...apt, 'download', ...names], { cwd: work });
    for (const file of readdirSync(work).filter((name) => name.endsWith('.deb'))) {
      run('dpkg-deb', ['--extract', file, 'unpacked'], { cwd: work });
    }
    renameSync(join(work, 'unpacked'), destination);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
