import type { Socket } from 'node:net';

/** Servers close an idle connection after two seconds or more, and a request that crosses that is lost. */
const LONGEST_IDLE_MS = 1000;
/** Some servers hang up after each response without saying so. One that has not within this time keeps connections. */
const PROBATION_MS = 100;
const MOST_SERVERS_REMEMBERED = 1000;

interface Idle {
  readonly server: string;
  readonly socket: Socket;
  readonly since: number;
  readonly drop: () => void;
}

const UNWANTED_EVENTS = ['data', 'end', 'close'];

/** HTTP/1.1 connections that may carry another request. */
export class IdleSockets {
  /** The oldest is first. */
  readonly #idle: Idle[] = [];
  /** Whether each server has shown that it keeps connections open, or that it drops them. */
  readonly #keepsOpen = new Map<string, boolean>();

  constructor(readonly most: number) {}

  #remove(idle: Idle): void {
    this.#idle.splice(this.#idle.indexOf(idle), 1);
    for (const event of UNWANTED_EVENTS) idle.socket.off(event, idle.drop);
  }

  #remember(server: string, keepsOpen: boolean): void {
    if (this.#keepsOpen.size >= MOST_SERVERS_REMEMBERED) this.#keepsOpen.clear();
    this.#keepsOpen.set(server, keepsOpen);
  }

  #rememberFirst(server: string, keepsOpen: boolean): void {
    if (!this.#keepsOpen.has(server)) this.#remember(server, keepsOpen);
  }

  /** `isPromised` is whether the server has said that it keeps the connection open. */
  put(server: string, socket: Socket, isPromised: boolean): void {
    if (isPromised) this.#rememberFirst(server, true);
    const drop = (): void => {
      if (socket.readableEnded && performance.now() - idle.since < LONGEST_IDLE_MS) this.#rememberFirst(server, false);
      this.#remove(idle);
      socket.destroy();
    };
    const idle = { server, socket, since: performance.now(), drop };
    for (const event of UNWANTED_EVENTS) socket.on(event, drop);
    if (this.#idle.push(idle) <= this.most) return;
    // The oldest stays if it has yet to show what its server does.
    const [oldest, next] = this.#idle;
    (oldest && this.#keepsOpen.has(oldest.server) ? oldest : next)?.drop();
  }

  async take(server: string): Promise<Socket | undefined> {
    if (this.#idle.length === 0) return undefined;
    // A hang-up or stray bytes that have arrived are seen first.
    await new Promise(setImmediate);
    const now = performance.now();
    while (now - (this.#idle[0]?.since ?? now) > LONGEST_IDLE_MS) this.#idle[0]?.drop();
    const keepsOpen = this.#keepsOpen.get(server);
    const idle = this.#idle.find((each) => each.server === server && (keepsOpen ?? now - each.since > PROBATION_MS));
    if (!idle) return undefined;
    this.#rememberFirst(server, true);
    this.#remove(idle);
    return idle.socket;
  }

  /** A server that has broken a connection that was used again gets new ones from now on. */
  distrust(server: string): void {
    this.#remember(server, false);
  }
}
