import { Checkbox, type Entries, Input } from "@/ui/fields";
import { PreferenceFields, readPreferences } from "./PreferenceFields";

const AGENTS = {
  planning: "Planning",
  analysis: "Analysis",
  coding: "Code",
  summary: "Summary",
  conclusion: "Conclusion",
  fact_check: "Fact check",
};

const LIMIT = { type: "number", min: 1, max: 1e9, placeholder: "No limit" };

/** Hidden rather than unmounted when folded, so that what was entered still counts. */
export function Options({ hidden, fresh }: { hidden: boolean; fresh: boolean }) {
  return (
    <div className="options stack" hidden={hidden}>
      <div className="fields">
        <PreferenceFields />
        <Input label="Published after" name="after" type="date" />
        <Input label="Published before" name="before" type="date" />
        <Input label="Audience" name="audience" placeholder="General readers" />
        <Input label="Pages to read" name="urls" placeholder="https://…" />
      </div>
      <fieldset>
        <legend className="eyebrow">Agents</legend>
        {Object.entries(AGENTS).map(([agent, label]) => (
          <Checkbox key={agent} name={agent} defaultChecked>
            {label}
          </Checkbox>
        ))}
      </fieldset>
      <fieldset>
        <legend className="eyebrow">Control</legend>
        <Checkbox name="reviewPlan">Let me review the plan</Checkbox>
        <Checkbox name="reviewGaps">Let me review the gaps</Checkbox>
        <Checkbox name="noCache" defaultChecked={fresh}>
          Reuse nothing from earlier runs
        </Checkbox>
      </fieldset>
      <fieldset className="fields">
        <legend className="eyebrow">Budget</legend>
        <Input label="Model calls" name="calls" {...LIMIT} />
        <Input label="Tokens" name="tokens" {...LIMIT} />
        <Input label="US dollars" name="dollars" {...LIMIT} min={0.001} step="any" />
        <Input label="Seconds" name="seconds" {...LIMIT} />
      </fieldset>
    </div>
  );
}

export function readOptions(entries: Entries) {
  const { text, number, has } = entries;
  const { words, language, ...sites } = readPreferences(entries);
  return {
    words,
    language,
    audience: text("audience"),
    filter: {
      ...sites,
      publishedAfter: text("after"),
      publishedBefore: text("before"),
      // An address may hold a comma, so only a space ends one.
      urls: text("urls").split(/,?\s+/).filter(Boolean),
    },
    disabledAgents: Object.keys(AGENTS).filter((agent) => !has(agent)),
    reviewPlan: has("reviewPlan"),
    reviewGaps: has("reviewGaps"),
    noCache: has("noCache"),
    budget: {
      maxModelCalls: number("calls"),
      maxTokens: number("tokens"),
      maxCostUsd: number("dollars"),
      maxSeconds: number("seconds"),
    },
  };
}
