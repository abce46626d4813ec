import type { Overview } from "@proto/research_pb";
import { History, KeyRound, Lightbulb, Scale } from "lucide-react";
import { Notice } from "@/ui/states";

const EXAMPLES = [
  {
    icon: Scale,
    kind: "Compare",
    question: "How do heat pumps and gas boilers compare in cold climates?",
  },
  { icon: History, kind: "Trace", question: "How did the shipping container change world trade?" },
  {
    icon: Lightbulb,
    kind: "Explain",
    question: "How do mRNA vaccines work, and what limits them?",
  },
];

type Props = { overview: Overview; onExample: (question: string) => void };

export function Welcome({ overview, onExample }: Props) {
  return (
    <>
      {!overview.providers.length && <NoModelYet />}
      <div className="examples">
        {EXAMPLES.map(({ icon: Icon, kind, question }) => (
          <button key={kind} type="button" className="card" onClick={() => onExample(question)}>
            <span className="row eyebrow">
              <Icon /> {kind}
            </span>
            {question}
          </button>
        ))}
      </div>
    </>
  );
}

export function NoModelYet() {
  return (
    <Notice icon={KeyRound}>
      <strong>No model key yet, and Ibid already works.</strong>
      <p className="muted">
        It searches the web and your files, checks reports, and answers with a digest of cited
        quotations. For written reports, put a key such as <code>NVIDIA_API_KEY</code>,{" "}
        <code>OPENROUTER_API_KEY</code> or <code>OPENAI_API_KEY</code> in the server's{" "}
        <code>.env</code> file and restart it. <code>ibid doctor</code> tests the key.
      </p>
    </Notice>
  );
}
