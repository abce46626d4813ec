import type { SignInOptions } from "@proto/accounts_pb";

/** The operator's own texts, if they have set any. */
export function Terms({ options, open }: { options: SignInOptions; open?: boolean }) {
  const texts = { "Terms of use": options.terms, "Privacy notice": options.privacy };
  return Object.entries(texts).map(
    ([title, text]) =>
      text && (
        <details key={title} className="card terms" open={open}>
          <summary>{title}</summary>
          <p className="verbatim muted" dir="auto">
            {text}
          </p>
        </details>
      ),
  );
}
