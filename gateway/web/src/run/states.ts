import { Run_Depth as Depth, type Run, Run_State as State } from "@proto/run_pb";

export const DEPTHS = [
  { value: Depth.AUTO, label: "Auto", hint: "Chooses the depth to suit the question." },
  { value: Depth.QUICK, label: "Quick", hint: "A few searches and one short answer." },
  { value: Depth.DEEP, label: "Deep", hint: "A planned report in sections." },
  {
    value: Depth.PRO,
    label: "Pro",
    hint: "An agent digs into each section, and a critic looks for gaps.",
  },
];

const STATES: Record<State, string> = {
  [State.STATE_UNSPECIFIED]: "Unknown",
  [State.QUEUED]: "Queued",
  [State.RUNNING]: "Researching",
  [State.WAITING]: "Waiting for you",
  [State.COMPLETE]: "Complete",
  [State.PARTIAL]: "Partial",
  [State.NO_EVIDENCE]: "No evidence",
  [State.FAILED]: "Failed",
  [State.CANCELLED]: "Cancelled",
};

export const stateName = (state: State) => STATES[state];

export const depthName = (run: Run) => DEPTHS.find(({ value }) => value === run.depth)?.label;

export const isActive = (run: Run) =>
  [State.QUEUED, State.RUNNING, State.WAITING].includes(run.state);
