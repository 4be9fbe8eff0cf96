// Says why there is no binary that this machine can load, and what to do. It runs only after a failure.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { withCode } from '../errors/classes';

const OLDEST_GLIBC = '2.28';
const OLDEST_MACOS = '11';
const FROM_SOURCE = "install green-arena from its repository's git URL, which builds it for this machine";
const REINSTALL = 'Install green-arena again, and copy its folder only as a whole.';

/** Undefined where Node runs on another C library. */
function glibcVersion(): string | undefined {
  // The report would otherwise look up the name of every socket's peer.
  const report = process.report as NodeJS.ProcessReport & { excludeNetwork?: boolean };
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  const { header } = report.getReport() as { header: { glibcVersionRuntime?: string } };
  report.excludeNetwork = excludeNetwork;
  return header.glibcVersionRuntime;
}

function adviceOnSystem(glibc: string | undefined): string | undefined {
  const { platform, arch } = process;
  if (platform === 'win32') return 'It does not run on Windows itself. Use WSL 2, or a Linux container.';
  if (platform !== 'linux' && platform !== 'darwin') return 'It runs only on Linux and macOS.';
  if (arch !== 'x64' && arch !== 'arm64') return 'It runs only with a Node for x64 or arm64.';
  if (platform === 'linux' && !glibc) {
    return 'musl cannot switch stacks as it needs. Use a system with glibc, such as the image node:slim for node:alpine.';
  }
  return undefined;
}

function adviceOnBinary(cause: Error): string {
  if (/version .(GLIBC|GLIBCXX|CXXABI)_.* not found|built for macOS|Symbol not found/.test(cause.message)) {
    return (
      `The binary was built for a newer system. Releases need glibc ${OLDEST_GLIBC} or macOS ${OLDEST_MACOS}, and ` +
      `a build from source needs the system that it was made on. Upgrade, or ${FROM_SOURCE}.`
    );
  }
  return `The binary, or a library that it needs, is missing or damaged. ${REINSTALL}`;
}

function adviceOnPackage(root: string): string {
  const folder = join(root, 'prebuilds');
  if (existsSync(folder)) {
    const present = readdirSync(folder).join(', ') || 'no platform';
    return `This copy has binaries for ${present}. Install it on this machine rather than copy it here, or ${FROM_SOURCE}.`;
  }
  if (existsSync(join(root, 'binding.gyp'))) return `Build it with \`npm run build\` in ${root}.`;
  return `There is no ${folder}. If a bundler has moved its code, mark green-arena as external. Otherwise: ${REINSTALL}`;
}

/** `binary` is the file that the system refused, if one was found. */
export function explainLoadFailure(cause: Error, root: string, binary?: string): Error {
  const isLinux = process.platform === 'linux';
  const glibc = isLinux ? glibcVersion() : undefined;
  const libc = isLinux ? ` with ${glibc ? `glibc ${glibc}` : 'musl'}` : '';
  const lines = [
    `green-arena cannot load its addon on ${process.platform}-${process.arch}${libc}.`,
    ...(binary ? [`Loading ${binary} gave: ${cause.message}`] : []),
    adviceOnSystem(glibc) ?? (binary ? adviceOnBinary(cause) : adviceOnPackage(root)),
  ];
  return withCode(new Error(lines.join('\n'), { cause }), 'ERR_ADDON_LOAD');
}
