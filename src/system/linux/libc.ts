// Calls into Linux's C library, through koffi.
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type Koffi from 'koffi';
import { messageOf } from '../../common/problems.ts';
import { codeOf } from '../errors.ts';
import { usesMusl } from '../musl.ts';
import { writeToStderr } from '../output.ts';

type Library = ReturnType<typeof Koffi.load>;
export type CString = string | Buffer;
type Argument = number | string | ArrayBufferView | null;

/** The constants and layouts that the callers use hold on these machines. */
const MACHINES = ['x64', 'arm64'];

export class Libc {
  readonly #koffi: typeof Koffi;
  readonly #library: Library;
  readonly #functions = new Map<string, ReturnType<Library['func']>>();

  constructor(koffi: typeof Koffi) {
    this.#koffi = koffi;
    this.#library = koffi.load(null);
  }

  bind(signature: string): ReturnType<Library['func']> {
    let bound = this.#functions.get(signature);
    if (!bound) this.#functions.set(signature, (bound = this.#library.func(signature)));
    return bound;
  }

  call(signature: string, ...args: Argument[]): number {
    return Number(this.bind(signature)(...args));
  }

  get errno(): number {
    return this.#koffi.errno();
  }
}

/** An error like those that Node throws. */
export function systemError(errno: number): Error {
  const code = Object.entries(constants.errno).find(([, number]) => number === errno)?.[0] ?? `errno ${errno}`;
  return Object.assign(new Error(code), { code });
}

/**
 * koffi's own loader takes 4ms to find its binary, and `require` half of one, so it is opened directly if it is
 * where npm puts it: in this package, or beside it.
 */
function loadKoffi(): typeof Koffi {
  const binary = `@koromix/koffi-linux-${process.arch}/${usesMusl() ? 'musl' : 'linux'}_${process.arch}/koffi.node`;
  const folders = [`${__dirname}/../node_modules`, ...(/.*\/node_modules/.exec(__dirname) ?? [])];
  const path = folders.map((folder) => `${folder}/${binary}`).find((each) => existsSync(each));
  if (!path) return require('koffi');
  const module = { exports: Object.create(null) };
  process.dlopen(module, path);
  return module.exports;
}

/** Null on other machines, and without koffi, which is an optional dependency. If it is there and cannot load, that is said. */
export function loadLibc(): Libc | null {
  try {
    return MACHINES.includes(process.arch) ? new Libc(loadKoffi()) : null;
  } catch (error) {
    if (codeOf(error) === 'MODULE_NOT_FOUND') return null;
    const cause = `koffi cannot load (${messageOf(error).split('\n', 1).join()}), so the portable path is taken`;
    writeToStderr(`retryctl: warning: ${cause}; install again, or set RETRYCTL_PORTABLE=1\n`);
    return null;
  }
}
