import { Claim_Verdict as Verdict } from "@proto/report_pb";
import { Link } from "wouter";
import { Terms } from "@/account/Terms";
import { useCall } from "@/api/queries";
import { accounts, research } from "@/api/services";
import { lookOf, VerdictBadge } from "@/reader/verdicts";
import { Page, Part } from "@/ui/Page";
import { Loaded } from "@/ui/states";

const VERDICTS = [
  Verdict.SUPPORTED,
  Verdict.UNCERTAIN,
  Verdict.ANALYSIS,
  Verdict.UNSOURCED,
  Verdict.REJECTED,
];

export default function AboutPage() {
  const overview = useCall(research.getOverview, {});
  const options = useCall(accounts.getSignInOptions, {});
  return (
    <Page
      title="About Ibid"
      lead="Ibid checks every sentence against the passage it cites before you see it. The checker can be wrong, which is why the passage is always one click away."
    >
      <Part title="What the marks mean">
        <div className="cards">
          {VERDICTS.map((verdict) => (
            <div key={verdict} className="card">
              <VerdictBadge verdict={verdict} />
              <p className="muted">{lookOf(verdict).meaning}</p>
            </div>
          ))}
        </div>
      </Part>
      <Part title="What is stored">
        <ul className="points muted">
          <li>
            Your questions and reports, with the text of each page and file that was read for them.
          </li>
          <li>The text of your workspaces' documents, their index and their knowledge graphs.</li>
          <li>Your email address and preferences, and hashes of your password and keys.</li>
          <li>
            All of it is on this server, and <Link href="/settings">you can erase it</Link>. Your
            browser keeps only a sign-in cookie and your theme.
          </li>
        </ul>
      </Part>
      <Part title="What leaves this server">
        <Loaded query={overview}>
          {({ providers, searchBackends }) => (
            <ul className="points muted">
              <li>
                {providers.length
                  ? `Your question and the passages chosen for it, your files' included, go to a model provider: ${providers.map(({ name }) => name).join(", ")}.`
                  : "No model provider is set up, so nothing goes to one."}
              </li>
              <li>
                With the web on, searches go to {searchBackends.join(", ") || "no one"}, and the
                server fetches the pages that they find. Searches are never written from your files.
              </li>
              <li>
                Checking someone else's report opens the pages that it cites. The checker runs on
                this server, which downloads its models once from Hugging Face.
                {providers.length > 0 && " A sentence that it cannot settle goes to the provider."}
              </li>
              <li>
                Ibid reports no usage to its makers. Pictures from other sites load only when you
                ask.
              </li>
            </ul>
          )}
        </Loaded>
      </Part>
      <Loaded query={options}>{(found) => <Terms options={found} open />}</Loaded>
      <p className="muted small">
        Ibid is free software under the MIT licence. <a href="/docs">API reference</a> ·{" "}
        <a href="/licenses.md">Licences of this app's libraries</a>
      </p>
    </Page>
  );
}
