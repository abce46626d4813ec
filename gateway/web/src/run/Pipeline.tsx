import { Agent_State, Waiting_Gate } from "@proto/run_pb";
import { capital } from "@/format";
import { isWorking, type Log } from "./log";

const STAGES = ["triage", "plan", "gather", "critique", "write", "revise", "conclude", "save"];
/** The stages in which every section has an agent of its own. */
const FANNED = { gather: Agent_State.SEARCHING, write: Agent_State.WRITING };
const ARCS = [
  { from: "critique", to: "gather", label: "gaps" },
  { from: "revise", to: "write", label: "revision" },
];
const [STEP, MIDDLE, SPREAD] = [48, 76, 52];
const xOf = (stage: string) => 22 + STAGES.indexOf(stage) * STEP;

/** The stages of a run, with a branch for each section and an arc for each way back. */
export function Pipeline({ log }: { log: Log }) {
  const visits = visitsOf(log);
  const current = log.finished ? undefined : visits.at(-1);
  const furthest = Math.max(...visits.map(xOf));
  const stateOf = (stage: string) =>
    stage === current ? "active" : visits.includes(stage) ? "done" : "idle";
  const description = `Pipeline. Stages so far: ${visits.join(", ")}.`;

  return (
    <svg className="pipeline" viewBox="0 0 380 132" role="img" aria-label={description}>
      {STAGES.map((stage, index) => {
        const x = xOf(stage);
        const branches = branchesOf(stage, log) ?? [{ y: MIDDLE, state: undefined }];
        return (
          <g key={stage} data-state={stateOf(stage)}>
            {branches.map(({ y, state }) => (
              <g key={y} data-state={state ?? stateOf(stage)}>
                {index > 0 && <path d={curve(x - STEP / 2, y, x)} data-passed={x <= furthest} />}
                {stage !== "save" && (
                  <path d={curve(x + STEP / 2, y, x)} data-passed={x < furthest} />
                )}
                <circle cx={x} cy={y} r={branches.length > 1 ? 3 : 5} />
              </g>
            ))}
            <text x={x} y={124}>
              {capital(stage)}
            </text>
          </g>
        );
      })}
      {ARCS.map((arc) => (
        <Arc key={arc.from} {...arc} times={timesTaken(visits, arc.from)} />
      ))}
    </svg>
  );
}

function visitsOf({ progress, waiting }: Log): string[] {
  // A first search runs beside the planning, but gathering proper waits for the plan's review.
  if (waiting?.gate === Waiting_Gate.PLAN) return ["triage", "plan"];
  return ["triage", ...progress.map(({ stage }) => stage)]
    .filter((stage) => STAGES.includes(stage))
    .filter((stage, index, all) => stage !== all[index - 1]);
}

/** From the trunk at `trunk` to a node at (`x`, `y`). */
function curve(trunk: number, y: number, x: number): string {
  const half = (trunk + x) / 2;
  return `M${trunk} ${MIDDLE}C${half} ${MIDDLE} ${half} ${y} ${x} ${y}`;
}

function branchesOf(stage: string, { plan, agents, finished }: Log) {
  const sections = plan?.sections ?? [];
  if (!(stage in FANNED) || sections.length < 2) return undefined;
  const gap = Math.min(13, SPREAD / (sections.length - 1));
  return sections.map(({ id }, index) => {
    const agent = agents.find((agent) => agent.id === id);
    const y = MIDDLE + (index - (sections.length - 1) / 2) * gap;
    if (!agent?.state || finished) return { y, state: undefined };
    if (agent.state === Agent_State.FAILED) return { y, state: "failed" };
    if (agent.state === FANNED[stage as keyof typeof FANNED]) return { y, state: undefined };
    return { y, state: stage === "write" && isWorking(agent) ? "idle" : "done" };
  });
}

/** A critique loops back only if more is then gathered. A revision always does. */
function timesTaken(visits: string[], from: string): number {
  return visits.filter(
    (stage, index) => stage === from && (from === "revise" || visits[index + 1] === "gather"),
  ).length;
}

function Arc({ from, to, label, times }: (typeof ARCS)[number] & { times: number }) {
  const [start, end] = [xOf(from), xOf(to)];
  return (
    <g className="arc" data-state={times ? "done" : "idle"}>
      <path
        d={`M${start} ${MIDDLE - 10}C${start} 16 ${end} 12 ${end} 42`}
        data-passed={times > 0}
      />
      <path d={`M${end - 3} 37l3 5 3-5`} data-passed={times > 0} />
      <text x={(start + end) / 2} y={15}>
        {times ? `${label} ×${times}` : label}
      </text>
    </g>
  );
}
