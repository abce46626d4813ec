import type { Citation, Claim } from "@proto/report_pb";
import { createContext } from "react";

/** What the proof panel shows: a sentence, a passage, a whole source, or a sentence's passage. */
export type Selection = { claim?: Claim; citation?: Citation; source?: number };

export type Hover = { anchor: HTMLElement; citation: Citation };

/** How anything in the reader asks for proof. Its value never changes, so it redraws nothing. */
export const Pointing = createContext({
  select(_?: Selection) {},
  hover(_?: Hover) {},
});
