// Warren's JavaScript API. Every export loads the wasm on first use. Bad input throws an Error that names the field.
import type { Action, Bounds, ExportOptions, Finding, Lesson, Request, Run, Scenario } from "#inputs";
import type { Attempts, Cure, Demonstration, Frame, Import, Ledger, Report, Review, Stats, ToldEvent } from "#outputs";

export type * from "#inputs";
export type { Attempts, Cure, Demonstration, Frame, Import, Ledger, Report, Review, Stats, ToldEvent };

/** An AMQP method with the specification's field names, or an operation such as `clock.advance`. */
export type Operation = Request;

export interface Broker {
  /** Every frame that the broker sends in answer. A protocol mistake is answered, not thrown. */
  apply(operation: Operation): Frame[];
  /** Frees its memory at once. Without this, that happens some time after nothing refers to it. */
  dispose(): void;
}

export interface Simulation {
  /** Plays on for this much simulated time. */
  run(ms: number): void;
  /** Goes to a moment, backwards or forwards. */
  seek(ms: number): void;
  now(): number;
  ledger(): Ledger;
  /** Waiting time, throughput, how busy each consumer was, and jobs done out of order. */
  stats(): Stats;
  /** The latest 20,000 events with the page's sentences, oldest first. */
  events(): ToldEvent[];
  /** What has happened to one job, given by its number or by a name such as `shop-2`. */
  journey(job: number | string): ToldEvent[];
  /** Presses a card's button, or causes a fault. */
  act(action: Action): void;
  /** Starts again and plays a run to its end. Throws where it stops matching. */
  replay(run: Run): void;
  /** What has been done so far, for `replay`. */
  recording(): Run;
  /** The same for equal runs, on any machine. */
  digest(): string;
  /** Frees its memory at once. Without this, that happens some time after nothing refers to it. */
  dispose(): void;
}

/** Hears how many states have been searched. */
export type Progress = (states: number) => void;

/** `rabbitmq` chooses the rules, and is "4.2" when left out. `plugins: false` refuses hash and delayed exchanges. */
export function createBroker(options?: { rabbitmq?: "4.2" | "4.3"; plugins?: boolean }): Promise<Broker>;
export function createSimulation(scenario: Scenario): Promise<Simulation>;

/** A fragment, starting with `#`, to append to the playground's address. With a run, it opens at that run's end. */
export function encodeLink(scenario: Scenario, run?: Run | null): Promise<string>;
/** Takes a fragment or a whole URL. */
export function decodeLink(link: string): Promise<Scenario>;

/**
 * Searches for a run that loses a job, does one twice, never ends or leaves a job undone. A `null` run does not
 * mean "none": read `answers`, where each finding is `found`, `none` or `could-not-tell`.
 */
export function check(scenario: Scenario, bounds?: Bounds, progress?: Progress): Promise<Report>;
/** The smallest changes of settings that remove a finding, each verified by a finished search. */
export function cures(scenario: Scenario, finding: Finding, bounds?: Bounds, progress?: Progress): Promise<Cure[]>;
/** Also gives changes that cure only one flow or that a search could not verify, and says whether all were tried. */
export function tryCures(scenario: Scenario, finding: Finding, bounds?: Bounds, progress?: Progress): Promise<Attempts>;

export function importDefinitions(text: string, options?: { vhost?: string; trailing_commas?: boolean }): Promise<Import>;
/** The text of a `definitions.json`. */
export function exportDefinitions(scenario: Scenario, options?: ExportOptions): Promise<string>;
/** What is risky in a topology. */
export function review(scenario: Scenario): Promise<Review>;
/** A board and a run that show one of a review's findings. */
export function demonstrate(scenario: Scenario, index: number): Promise<Demonstration>;
/** One case of a change in the review's `upgrade`, as it goes on one version. */
export function demonstrateChange(
  scenario: Scenario,
  kind: Review["upgrade"]["changes"][number]["kind"],
  index: number,
  rabbitmq: "4.2" | "4.3",
): Promise<Demonstration>;

/** Runnable programs, by file name: a whole project, or in `short` form one file for each client. */
export function exportCode(scenario: Scenario, client: "pika" | "php-amqplib" | "amqplib", options?: { form?: "short" | "full" }): Promise<Record<string, string>>;

/** What a lesson claims that its simulation does not bear out. Empty if it tells the truth. */
export function proveLesson(lesson: Lesson): Promise<string[]>;
