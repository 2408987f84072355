// `warren-playground/node`. Bad input throws an Error that names the field.
import type { Action, Policy, Scenario } from "#inputs";
import type { Ledger } from "#outputs";

export interface ServeOptions {
  /** The AMQP port. The default, 0, picks a free one. */
  port?: number;
  /** The port of the live board. Left out, there is none. */
  board_port?: number;
  /** What the broker starts with. Its clients, if it has any, run beside the real ones. */
  scenario?: Scenario;
  /** In place of `scenario`: the text of a scenario file, or of RabbitMQ definitions. */
  text?: string;
  /** Further virtual hosts, which start empty. */
  vhosts?: string[];
  /** The only user. Both default to `guest`. */
  user?: string;
  password?: string;
  /** With `manual`, the broker's time passes only by `advance`. */
  clock?: "real" | "manual";
  /** Above this, publishers are blocked. The default is 512. */
  memory_mb?: number;
  /** Whose rules are followed. The default is the version of `scenario` or `text`, or with neither 4.3. */
  rabbitmq?: "4.2" | "4.3";
  /** Hears why a connection failed, and when publishers are blocked. */
  onReport?(sentence: string): void;
}

/** A `vhost` that is left out means the one in `url`. */
export interface Server {
  /** Such as `amqp://guest:guest@127.0.0.1:40123`. */
  url: string;
  port: number;
  /** The live board's address, with its token. */
  board_url?: string;
  ledger(vhost?: string): Ledger;
  /** The names of the open connections, such as `worker#2`. */
  connections(vhost?: string): string[];
  /** Causes a fault, or presses a simulated client's button. */
  act(action: Action, vhost?: string): void;
  setPolicy(policy: Policy, vhost?: string): void;
  clearPolicy(name: string, vhost?: string): void;
  /** Moves the broker's clock on at once. Heartbeats keep to the real time. */
  advance(ms: number): void;
  /** Cuts every connection, and starts again as at first. */
  reset(): void;
  close(): Promise<void>;
}

export function serve(options?: ServeOptions): Promise<Server>;
