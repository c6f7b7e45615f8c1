// Calls into Linux's C library, through koffi.
import { existsSync } from 'node:fs';
import { getSystemErrorName } from 'node:util';
import type Koffi from 'koffi';

type Library = ReturnType<typeof Koffi.load>;
export type CString = string | Buffer;
type Argument = number | string | ArrayBufferView | null;

/** The constants and layouts that the callers use hold on these machines. */
const MACHINES = new Map([
  ['x64', 'x86_64'],
  ['arm64', 'aarch64'],
]);

/** False also under RETRYCTL_PORTABLE, which makes Linux behave as other systems do. */
export const isLinux = process.platform === 'linux' && !process.env.RETRYCTL_PORTABLE;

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
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(code), { code });
}

/**
 * koffi's own loader takes 4ms to find its binary, and `require` half of one, so it is opened directly if it is
 * where npm puts it: in this package, or beside it.
 */
function loadKoffi(machine: string): typeof Koffi {
  const libc = existsSync(`/lib/ld-musl-${machine}.so.1`) ? 'musl' : 'linux';
  const binary = `@koromix/koffi-linux-${process.arch}/${libc}_${process.arch}/koffi.node`;
  const folders = [`${__dirname}/../node_modules`, ...(/.*\/node_modules/.exec(__dirname) ?? [])];
  const path = folders.map((folder) => `${folder}/${binary}`).find((each) => existsSync(each));
  if (!path) return require('koffi');
  const module = { exports: Object.create(null) };
  process.dlopen(module, path);
  return module.exports;
}

/** Null on other systems, and where koffi, which is an optional dependency, cannot load. */
export function loadLibc(): Libc | null {
  const machine = MACHINES.get(process.arch);
  try {
    return isLinux && machine ? new Libc(loadKoffi(machine)) : null;
  } catch (error) {
    if (process.env.RETRYCTL_DEBUG) console.error('koffi cannot load, so the portable path is taken:', error);
    return null;
  }
}
