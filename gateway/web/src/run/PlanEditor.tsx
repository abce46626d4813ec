import { create } from "@bufbuild/protobuf";
import { type Plan, type SectionPlan, SectionPlanSchema } from "@proto/plan_pb";
import { ChevronDown, ChevronUp, Plus, X } from "lucide-react";
import { Button, IconButton } from "@/ui/buttons";
import { Input } from "@/ui/fields";

/** Without the blank lines that editing leaves among the searches. */
export function tidied(plan: Plan): Plan {
  const sections = plan.sections.map((section) => ({
    ...section,
    queries: section.queries.map((query) => query.trim()).filter(Boolean),
  }));
  return { ...plan, sections };
}

export function PlanEditor({ plan, onChange }: { plan: Plan; onChange: (plan: Plan) => void }) {
  const { sections } = plan;
  const set = (sections: SectionPlan[]) => onChange({ ...plan, sections });
  const add = () =>
    set([
      ...sections,
      create(SectionPlanSchema, { role: "general", words: sections.at(-1)?.words }),
    ]);
  return (
    <>
      <Input
        label="Title"
        value={plan.title}
        onChange={(event) => onChange({ ...plan, title: event.target.value })}
      />
      <ol className="plan">
        {sections.map((section, index) => {
          const others = sections.toSpliced(index, 1);
          const edit = (change: Partial<SectionPlan>) =>
            set(sections.with(index, { ...section, ...change }));
          const move = (to: number) => set(others.toSpliced(to, 0, section));
          const name = `section ${index + 1}`;
          return (
            <li key={index}>
              <span className="number">{index + 1}</span>
              <input
                className="plan-heading"
                aria-label={`Heading of ${name}`}
                placeholder="Heading"
                dir="auto"
                required
                value={section.heading}
                onChange={(event) => edit({ heading: event.target.value })}
              />
              <textarea
                aria-label={`Searches for ${name}, one on each line`}
                placeholder="What to search for, one on each line"
                dir="auto"
                rows={section.queries.length || 1}
                value={section.queries.join("\n")}
                onChange={(event) => edit({ queries: event.target.value.split("\n") })}
              />
              <div className="plan-tools">
                <label className="muted small">
                  <input
                    type="number"
                    min={1}
                    max={12000}
                    value={section.words || ""}
                    onChange={(event) => edit({ words: Number(event.target.value) })}
                  />
                  words
                </label>
                <IconButton
                  icon={ChevronUp}
                  label={`Move ${name} up`}
                  disabled={!index}
                  onClick={() => move(index - 1)}
                />
                <IconButton
                  icon={ChevronDown}
                  label={`Move ${name} down`}
                  disabled={index === others.length}
                  onClick={() => move(index + 1)}
                />
                <IconButton
                  icon={X}
                  label={`Remove ${name}`}
                  disabled={!others.length}
                  onClick={() => set(others)}
                />
              </div>
            </li>
          );
        })}
      </ol>
      <div>
        <Button icon={Plus} onClick={add}>
          Add a section
        </Button>
      </div>
    </>
  );
}
