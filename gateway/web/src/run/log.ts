/** What a run's events add up to. */
import { create } from "@bufbuild/protobuf";
import type { Source } from "@proto/evidence_pb";
import type { Finding, Plan } from "@proto/plan_pb";
import { type Claim, Section_Kind as Kind, ReportSchema, type Section } from "@proto/report_pb";
import {
  type Agent,
  Agent_State,
  type Event,
  type Progress,
  type Run,
  type Waiting,
} from "@proto/run_pb";
import type { Reserved } from "@/reader/ReportText";
import { keyOf } from "@/reader/structure";

export type Log = {
  progress: Progress[];
  agents: Agent[];
  sources: Source[];
  findings: Finding[];
  outline: Section[];
  claims: Claim[];
  /** The ids of the sections that are final. */
  settled: string[];
  plan?: Plan;
  waiting?: Waiting;
  finished?: Run;
};

export const EMPTY_LOG: Log = {
  progress: [],
  agents: [],
  sources: [],
  findings: [],
  outline: [],
  claims: [],
  settled: [],
};

function upsert<Item>(items: Item[], item: Item, key: (item: Item) => unknown): Item[] {
  const wanted = key(item);
  const index = items.findIndex((other) => key(other) === wanted);
  return index < 0 ? [...items, item] : items.with(index, item);
}

export function applied(log: Log, { kind: { case: name, value } }: Event): Log {
  switch (name) {
    case "progress":
      return { ...log, progress: [...log.progress, value], waiting: undefined };
    case "plan":
      return { ...log, plan: value };
    case "agent":
      return { ...log, agents: upsert(log.agents, value, (agent) => agent.id) };
    case "source":
      return { ...log, sources: upsert(log.sources, value, (source) => source.number) };
    case "finding":
      return { ...log, findings: [...log.findings, value] };
    case "outline":
      return { ...log, outline: value.sections };
    case "sentence":
      return { ...log, claims: [...log.claims, value] };
    case "verdict":
      return { ...log, claims: upsert(log.claims, value, keyOf) };
    case "section":
      return {
        ...log,
        outline: upsert(log.outline, value, (section) => section.id),
        settled: [...log.settled, value.id],
      };
    case "sectionReset":
      return {
        ...log,
        claims: log.claims.filter((claim) => claim.section !== value.section),
        settled: log.settled.filter((id) => id !== value.section),
      };
    case "waiting":
      return { ...log, waiting: value, plan: value.plan ?? log.plan };
    case "finished":
      return { ...log, finished: value, waiting: undefined };
    default:
      return log;
  }
}

/** The report as far as it has been written. */
export function reportSoFar({ plan, outline, claims, sources }: Log) {
  const bySection = Map.groupBy(claims, (claim) => claim.section);
  return create(ReportSchema, {
    title: plan?.title,
    sections: outline,
    claims: outline.flatMap(({ id }) => bySection.get(id) ?? []),
    sources: sources.toSorted((a, b) => a.number - b.number),
  });
}

/** The plan gives no length for the parts around the body, so each is taken as a share of it. */
const SHARES = new Map([
  [Kind.SUMMARY, 0.09],
  [Kind.KEY_INSIGHTS, 0.13],
]);

export function roomFor({ plan, outline, settled, agents }: Log): Map<string, Reserved> {
  const planned = new Map(plan?.sections.map(({ id, words }) => [id, words]));
  const body = [...planned.values()].reduce((sum, words) => sum + words, 0);
  const ended = agents.filter((agent) => !isWorking(agent) && agent.state).map((agent) => agent.id);
  return new Map(
    outline.map(({ id, kind }) => {
      const words = planned.get(id) ?? Math.min(Math.max(body * (SHARES.get(kind) ?? 0), 50), 200);
      return [id, { words, writing: !settled.includes(id) && !ended.includes(id) }];
    }),
  );
}

export const isWorking = ({ state }: Agent) =>
  state === Agent_State.SEARCHING || state === Agent_State.WRITING;

export function headingOf({ outline, plan }: Log, id: string): string | undefined {
  return [...outline, ...(plan?.sections ?? [])].find((section) => section.id === id)?.heading;
}
